# Runs one integration's scenarios from its wheel alone, against the stub Codex and stub backends.
# `scripts/container NAME` builds and runs it, and `tox -m container` does so for all five.
ARG BASE=docker.io/library/python:3.12-slim

FROM ${BASE} AS runner
RUN command -v git || (apt-get update && apt-get install --yes --no-install-recommends git)
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
ENV PINNED="install --quiet --require-hashes --constraint /hookline/constraints-hashed.txt"
WORKDIR /hookline
COPY constraints-hashed.txt pyproject.toml ./
# An older pip takes no hashes from constraints, so it is given its own pin as a requirement.
RUN python3 -m venv /opt/runner \
    && sed -n '/^pip==/,/[^\\]$/p' constraints-hashed.txt > /tmp/pip.txt \
    && /opt/runner/bin/pip install --quiet --requirement /tmp/pip.txt \
    && /opt/runner/bin/pip $PINNED --group scenarios \
    && useradd --create-home user

FROM runner AS build
RUN /opt/runner/bin/pip $PINNED hatchling
COPY shared/src shared/src
ARG PACKAGE
COPY packages/${PACKAGE} packages/${PACKAGE}
RUN cd packages/${PACKAGE} \
    && /opt/runner/bin/hatchling build --target wheel --directory /wheel \
    && python3 -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > /wheel/requirements.txt

FROM runner
COPY --from=build /wheel /wheel
RUN python3 -m venv --without-pip /opt/integration \
    && /opt/runner/bin/pip --python /opt/integration/bin/python $PINNED --requirement /wheel/requirements.txt \
    && /opt/runner/bin/pip --python /opt/integration/bin/python install --quiet --no-index /wheel/*.whl
COPY conftest.py ./
COPY tests tests
ARG PACKAGE
ENV PACKAGE=${PACKAGE} RIG_COMMANDS=/opt/integration/bin LANG=C.UTF-8
USER user
CMD ["sh", "-c", "exec /opt/runner/bin/pytest -q -n 2 -p no:cacheprovider --codex stub tests/scenarios/$(echo $PACKAGE | tr - _)"]
