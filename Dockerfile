# docker build -t bneat . && docker run -v "$PWD/results:/bneat/results" -u "$(id -u)" bneat
FROM mambaorg/micromamba:2

COPY --chown=$MAMBA_USER:$MAMBA_USER . /bneat
USER root
WORKDIR /bneat
RUN PIP_NO_CACHE_DIR=1 micromamba install --yes --name base --file environment.yml \
    && micromamba clean --all --yes \
    && chmod -R a+rwX /bneat
USER $MAMBA_USER
ENV HOME=/tmp
CMD ["snakemake", "--cores", "all"]
