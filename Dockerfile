FROM python:3.12-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml requirements.lock README.md LICENSE /src/
COPY src /src/src
RUN pip install --no-cache-dir -c /src/requirements.lock "/src[all]" && rm -r /src

RUN useradd --create-home newsloom && install -d -o newsloom /data
USER newsloom
WORKDIR /data
ENTRYPOINT ["newsloom"]
CMD ["worker"]
