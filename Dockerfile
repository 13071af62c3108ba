# One image for the API, the workers and the migration step.
FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY alembic alembic
COPY backend backend
COPY frontend frontend
COPY worker worker
RUN python -m venv /opt/survalid \
    && /opt/survalid/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
# For names in Chinese, Japanese or Korean in figures.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-wqy-microhei \
    && rm -r /var/lib/apt/lists/*
COPY --from=build /opt/survalid /opt/survalid
RUN useradd --uid 10001 --home-dir /data survalid \
    && install --directory --owner survalid --mode 700 /data
# Everything that a container writes goes to /data, so the rest can be read-only.
ENV PATH=/opt/survalid/bin:$PATH SURVALID_DATA_DIR=/data TMPDIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["survalid", "serve", "--host", "0.0.0.0"]
