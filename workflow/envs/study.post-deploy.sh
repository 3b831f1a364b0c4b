#!/usr/bin/env bash
exec python "$BNEAT_PROJECT/scripts/install.py" study
