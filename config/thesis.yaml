# The two papers' main experiments, on the study's first five seeds: `make thesis`.
name: thesis
targets: [exp1, exp2, exp3, exp4, ga]
seeds: 5
beside_published: true # five seeds decide nothing
