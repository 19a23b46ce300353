FROM python:3.11-slim

# Figures label conditions in the study's own script, and the SNACS taggers use WordNet.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-noto-core fonts-noto-cjk wordnet-base \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
ARG EXTRAS=""
RUN pip install --no-cache-dir "/source$EXTRAS" \
    && rm -rf /source \
    && useradd --create-home --uid 1000 florp \
    && install -d -o florp -m 700 /data /data/media

USER florp
WORKDIR /home/florp
ENV FLORP_HOME=/data HF_HOME=/data/huggingface PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
CMD ["florp", "serve", "--host", "0.0.0.0", "--port", "8000"]
