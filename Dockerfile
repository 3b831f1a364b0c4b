# docs/cluster.md shows how to build and run this image.
FROM mambaorg/micromamba:2

ARG ENVIRONMENT=environment.yml
COPY --chown=$MAMBA_USER:$MAMBA_USER . /bneat
USER root
WORKDIR /bneat
RUN PIP_NO_CACHE_DIR=1 micromamba install --yes --name base --file "$ENVIRONMENT" \
    && micromamba clean --all --yes \
    && chmod -R a+rwX /bneat
USER $MAMBA_USER
ENV HOME=/tmp
CMD ["snakemake", "--cores", "all"]
