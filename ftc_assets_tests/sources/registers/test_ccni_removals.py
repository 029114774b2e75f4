from datetime import date

import pytest

from ftc_assets.sources.registers import ccni

DETAILS = f"{ccni.SEARCH_PAGE}charity-details-page/"
PAGE = '<html><div class="pcg-charity-details__purpose pcg-charity-details__purpose--removed">Removed 22 Mar 2021</div>'
DATES = "SELECT dateRemoved FROM organisation WHERE NOT active"


def test_no_charitys_page_is_fetched_by_default(ftc, publishers):
    publishers.serve_sample("ccni")
    ftc.build("ccni", only=True)
    assert (ftc.column(DATES), publishers.asked_for(DETAILS)) == ([None], [])


@pytest.mark.slow
def test_a_removal_date_is_asked_for_until_it_is_known_and_never_again(ftc, publishers):
    publishers.serve_sample("ccni")
    ftc.env["FTC_CCNI_REMOVAL_DATES"] = "1"
    publishers.serve(DETAILS, status=500)
    ftc.build("ccni", only=True)
    assert ftc.column(DATES) == [None]
    publishers.serve(DETAILS, PAGE)
    for _ in range(2):
        ftc.build("ccni", only=True, fresh=True)
        assert ftc.column(DATES) == [date(2021, 3, 22)]
    assert len(publishers.asked_for(DETAILS)) == 2
