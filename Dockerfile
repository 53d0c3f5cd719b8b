# The full image has a C compiler, which the one that runs does not need.
FROM python:3.12-bookworm AS build

COPY pyproject.toml setup.py MANIFEST.in README.md LICENSE /src/
COPY src /src/src
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheels /src

FROM python:3.12-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.lock /wheels/
COPY --from=build /wheels /wheels
RUN pip install --no-cache-dir -c /wheels/requirements.lock "$(echo /wheels/*.whl)[all]" && rm -r /wheels

RUN useradd --create-home newsloom && install -d -o newsloom /data
USER newsloom
WORKDIR /data
ENTRYPOINT ["newsloom"]
CMD ["worker"]
