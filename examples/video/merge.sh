#!/bin/sh
# Joins the pieces' frames in the order given, and numbers them within each clip.
set -eu
echo clip,frame,brightness
awk -F, '{ sub(/-[0-9]+$/, "", $1); print $1 "," frames[$1]++ "," $2 }' "$@"
