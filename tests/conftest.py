import os

# Set before NumPy or torch is imported, and inherited by the processes that tests start.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
os.environ["MPLBACKEND"] = "agg"

# Tests reach no other host.
os.environ["BNEAT_MIRROR"] = "1"
os.environ["no_proxy"] = "127.0.0.1,localhost"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ.pop("BNEAT_NOTIFY", None)
