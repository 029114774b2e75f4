"""For tests of one register: its sample's files, edited, and the records and links that come of them."""

from ftc_assets.fetching.sample import SAMPLE_FOLDER, zipped
from ftc_assets_tests.support.files import saved


def edited(name, *changes, encoding="utf-8"):
    """A sample file, or a zip of a sample folder, with each (old, new) made. It is saved in the current folder."""
    source = SAMPLE_FOLDER / name
    files = {path: path.read_bytes() for path in [source, *source.rglob("*")] if path.is_file()}
    for old, new in ((old.encode(encoding), new.encode(encoding)) for old, new in changes):
        assert any(old in content for content in files.values()), f"{name} has no {old}"
        files = {path: content.replace(old, new) for path, content in files.items()}
    members = {path.relative_to(source).as_posix(): content for path, content in files.items()}
    return saved(source.name, zipped(members) if source.is_dir() else files[source])


def records(ftc, source, *files):
    """What `ftc parse` prints, by id. A file is a path, or the name of one in the source's sample."""
    paths = [edited(f"{source}/{file}") if isinstance(file, str) else file for file in files]
    return {record["id"]: record for record in ftc.parse(source, *paths)}


def refusal(ftc, source, *files):
    result = ftc("parse", source, *files)
    assert result.exit_code == 1, result.output
    return " ".join(result.stderr.split())


def links(ftc):
    return set(
        ftc.column("SELECT concat_ws(' ', organisation_id_a, relationship, organisation_id_b) FROM register_link")
    )


def versions(ftc):
    return ftc.value("SELECT count(*) FROM organisation_history")
