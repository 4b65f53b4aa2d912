FROM python:3.12-slim AS build
COPY --from=ghcr.io/astral-sh/uv:latest /uv /usr/local/bin/uv
ENV UV_PROJECT_ENVIRONMENT=/opt/likemine UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
# The dependencies have a layer of their own, which a change to the code leaves cached.
COPY pyproject.toml uv.lock README.md ./
RUN uv sync --frozen --no-dev --no-install-project
COPY shared shared
COPY services services
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.12-slim
RUN useradd --uid 10001 --create-home likemine && install -d -o likemine -g likemine -m 700 /data
COPY --from=build /opt/likemine /opt/likemine
# Compiled kernels and downloaded models go on the volume: the rest of the image is read-only.
ENV PATH=/opt/likemine/bin:$PATH \
    LIKEMINE_HOME=/data \
    NUMBA_CACHE_DIR=/data/cache/numba \
    HF_HOME=/data/cache/huggingface \
    MPLCONFIGDIR=/data/cache/matplotlib
USER 10001
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["likemine"]
CMD ["--help"]
