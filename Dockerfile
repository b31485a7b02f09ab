FROM python:3.11-slim-bookworm AS build

# PyTorch's CPU builds spare the image 3 GB of CUDA. For a GPU, name another of PyTorch's indexes.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN python -m venv /opt/advstudy
ENV PATH=/opt/advstudy/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY pyproject.toml ./
RUN pip install --no-deps --index-url "$TORCH_INDEX" "$(grep -o 'torch>=[^"]*' pyproject.toml)"
COPY . ./
RUN pip install ".[transformers]"


FROM python:3.11-slim-bookworm

RUN useradd --uid 10001 --home-dir /data --no-create-home advstudy && install -d -o advstudy -g advstudy -m 700 /data
COPY --from=build /opt/advstudy /opt/advstudy
ENV PATH=/opt/advstudy/bin:$PATH PYTHONUNBUFFERED=1 ADVSTUDY_HOME=/data
USER advstudy
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["advstudy", "serve", "--host", "0.0.0.0"]
