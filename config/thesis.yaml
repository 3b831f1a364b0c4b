# The two papers' main experiments, on the study's first five seeds: `make thesis`.
name: thesis
targets: [exp1, exp2, exp3, exp4, ga]
seeds: 5
grid:
  label_noise: [0, 0.1, 0.2, 0.3, 0.4, 0.6] # no claim uses the study's other levels, which take 7 minutes
beside_published: true # five seeds decide nothing
