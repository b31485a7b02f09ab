FROM python:3.11-slim-bookworm

# --build-arg ADVSTUDY_GPU=1 takes the torch that brings 3 GB of CUDA.
ARG ADVSTUDY_GPU=
COPY . /opt/advstudy
RUN --mount=type=cache,target=/root/.cache/pip \
    bash /opt/advstudy/scripts/setup transformers \
    && python -m compileall -q /opt/advstudy/advstudy /opt/advstudy/annotation /opt/advstudy/attacks \
    && chmod -R a+rX /opt/advstudy \
    && useradd --uid 10001 --home-dir /data --no-create-home advstudy \
    && install -d -o advstudy -g advstudy -m 700 /data

ENV PATH=/opt/advstudy/.venv/bin:$PATH PYTHONUNBUFFERED=1 ADVSTUDY_HOME=/data
USER advstudy
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["advstudy", "serve", "--host", "0.0.0.0"]
