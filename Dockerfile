FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/venv
COPY . /source
RUN /opt/venv/bin/pip install --no-cache-dir '/source[celery,mongo,s3]'

FROM python:3.11-slim-bookworm
RUN useradd --uid 1000 --create-home ftc \
    && install -d -o ftc /data /app /opt/dagster /opt/dagster/storage
COPY --from=build /opt/venv /opt/venv
COPY deploy/dagster.yaml /opt/dagster/
COPY alembic.ini workspace.yaml deploy/entrypoint /app/

# No VOLUME: an anonymous one would pass the entrypoint's check, and still be lost with its container.
ENV PATH=/opt/venv/bin:$PATH FTC_HOME=/data PYTHONUNBUFFERED=1
USER 1000
WORKDIR /app
ENTRYPOINT ["sh", "/app/entrypoint"]
CMD ["ftc", "run"]
