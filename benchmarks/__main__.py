"""Every benchmark, in one run. Leave the machine idle meanwhile."""

from threadpoolctl import threadpool_limits

from benchmarks import arithmetic, generations, prediction, scaling

with threadpool_limits(1):
    for benchmark in (generations, arithmetic, scaling, prediction):
        benchmark.main()
        print(flush=True)
