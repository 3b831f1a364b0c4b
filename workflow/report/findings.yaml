# Every sentence of the report and the README that states a result. docs/report.md says how to write one.

abstract:
  Does the thesis replicate?: [competitive]
  Is B-NEAT more robust to wrong labels?: [robust, robust_under_choices]
  What does evolution add?: [evolution_adds, longer_search, guided_search]
  Is B-NEAT's uncertainty useful, and Bayesian?: [ranks_errors, posterior_spread]
  Does the GA paper replicate?: [ga]
  When should you use guided?: [guided_against_thesis, guided_on_suite]

sentences:
  # ---------------------------------------------------------------- the abstract's
  competitive:
    about: Experiment II
    text: >-
      {{ it.case("competitive_on_most",
        holds="On clean data, yes. B-NEAT is competitive with the thesis's three benchmarks on most data sets",
        unclear="In part. It stays open whether B-NEAT is competitive with each benchmark on most data sets") }}.
      Outside the MNIST digits, its accuracy differs from a plain neural network's (MLP) by
      {{ it.span("competitive_on_most", but="MNIST") }} points. {{ it.expect("many_classes", "holds") }} On MNIST it is
      {{ it.size("many_classes") }} points behind, and the thesis too found it short there.
      {{ it.expect("smaller_graphs", "holds") }} Its networks are {{ it.span("smaller_graphs") }} times the MLP's size.
  robust:
    about: Experiment III
    text: >-
      {{ it.case("robust_to_wrong_labels", fails="No.", unclear="It is not shown to be.") }}
      With 10–40% of the labels wrong, it keeps {{ it.span("robust_to_wrong_labels") }} points more of its clean accuracy
      than an MLP does, and clearly less on
      {{ it.where("robust_to_wrong_labels", "reversed") }}.
  robust_under_choices:
    about: the variants from the author's code
    text: >-
      {{ it.expect("robust_under_all_four", "holds") }} The thesis's result does appear under four choices in its author's
      code, such as fine-tuning on the clean labels: it then keeps {{ it.span("robust_under_all_four") }} points more.
  evolution_adds:
    about: evolution against its first generation
    text: >-
      {{ it.case("evolution_adds", fails="Little accuracy.", unclear="Some accuracy, on some data.") }}
      {{ it.expect("first_generation_competitive", "holds", "unclear") }} The first generation, fine-tuned, is within 2 points of
      the whole search, or above it, on {{ it.count("first_generation_competitive", "supports") }} data sets. The search changes
      the accuracy by {{ it.span("evolution_adds") }} points, with a clear gain on {{ it.where("evolution_adds", "supports") }}.
  longer_search:
    about: the longer search
    text: >-
      Eight times the generations
      {{ it.case("longer_search_closes_gap", holds="close", fails="do not close", unclear="are not shown to close") }}
      the gap on MNIST ({{ it.span("longer_search_closes_gap") }} points against the MLP).
  guided_search:
    about: the suite of twenty other tables
    text: >-
      In guided, our own version, the search ends at {{ it.span("suite_search_helps") }} times its first generation's loss, and
      {{ it.case("suite_tight_beats_pruning", holds="beats", fails="has no useful lead over", unclear="is not shown to beat") }}
      pruning at a tight size limit.
  ranks_errors:
    about: uncertainty as a sign of errors
    text: >-
      {{ it.expect("uncertainty_ranks_errors", "holds") }} The spread of its predictions does point to its errors
      ({{ it.span("uncertainty_ranks_errors") }} in area under the risk–coverage curve, against a random order).
      {{ it.case("spread_ranks_better_than_confidence", holds="It does so better than", reversed="But on most data sets it does so worse than",
        too_small="But on most data sets it does so hardly better than", unclear="It is not shown to do so better than") }} the same network's top
      probability, which needs no posterior.
  posterior_spread:
    about: the comparison with Hamiltonian Monte Carlo
    text: >-
      {{ it.case("posterior_too_narrow", holds="The posterior is mostly far too narrow",
        fails="The posterior is not, as a rule, far too narrow", unclear="It stays open whether the posterior is far too narrow") }}:
      its spread is {{ it.span("posterior_too_narrow", but="Yacht") }} times that of Hamiltonian Monte Carlo in classification, and
      {{ it.span("posterior_too_narrow", only="Yacht") }} times in regression. That sampler is shown to converge
      {{ it.case("hmc_converges", holds="on", fails="only on", unclear="only on") }} {{ it.where("hmc_converges", "supports") }}.
  ga:
    about: the GA paper's experiments
    text: >-
      {{ it.case("ga_conclusion", holds="Yes.", fails="Not as a whole.", unclear="That stays open.") }}
      The evolved topology {{ it.case("ga_learns_better", holds="does reach", fails="does not reach", unclear="is not shown to reach") }}
      a lower training error than the best random one and its fully connected twin. On unseen rows, its leads over them are
      {{ it.shown("ga_classifies_better") }} and {{ it.shown("ga_classifies_better", 1) }} points.
  guided_against_thesis:
    about: guided on the thesis's data
    text: >-
      {{ it.case("guided_beats_thesis", holds="In place of the thesis's method, on larger data",
        fails="Not always in place of the thesis's method", unclear="Perhaps in place of the thesis's method") }}: our
      gradient-guided version gains {{ it.span("guided_beats_thesis") }} points on the three large data sets.
  guided_on_suite:
    about: the suite of twenty other tables
    text: >-
      On twenty other tables its loss is {{ it.shown("suite_rivals_catboost") }} times CatBoost's, and its model stores
      {{ it.span("suite_stores_less") }} times as many numbers.
      {{ it.case("suite_rivals_catboost", holds="It is a real alternative, above all where the model must be small.",
        fails="Use it where the model must be small, and boosting where only the loss counts.",
        unclear="Use it where the model must be small; where only the loss counts, try both.") }}

  # ---------------------------------------------------------------- what replicates
  learns:
    about: Experiment I
    text: >-
      {{ it.expect("learns", "holds") }} Every B-NEAT run beats random guessing.
      {{ it.expect("fine_tuning_lowers_test_nll", "holds") }} Fine-tuning lowers the test NLL on most data sets, and on
      MNIST it takes the accuracy from {{ it.mean("bneat_no_finetune", "accuracy", "mnist") }}% to
      {{ it.mean("bneat", "accuracy", "mnist") }}%.
  matches_published:
    about: the published accuracies
    text: >-
      {{ it.expect("matches_published", "fails", "unclear") }} Our accuracy is within 3 points of the published one on
      {{ it.where("matches_published", "supports") }}, and further from it on {{ it.where("matches_published", "reversed") }}.
      On MNIST we get {{ it.mean("bneat", "accuracy", "mnist") }}% against a published
      {{ it.published("bneat", "accuracy", "mnist") }}%.
  size:
    about: size
    text: >-
      A Bayesian weight has two parameters, so B-NEAT has {{ it.span("fewer_parameters") }} times the MLP's parameters.
      {{ it.case("fewer_classes_close_gap", holds="As in the thesis, its gap to the MLP is narrower with five digits than with ten",
        unclear="It stays open whether its gap to the MLP is narrower with five digits than with ten") }}
      (by {{ it.span("fewer_classes_close_gap") }} points).
  linear:
    about: the linear baseline
    text: >-
      These data sets ask little. B-NEAT's accuracy differs from that of logistic regression, which the thesis did not run, by
      {{ it.span("beats_linear") }} points. It is clearly ahead on {{ it.where("beats_linear", "supports") }}, and clearly behind on
      {{ it.where("beats_linear", "reversed") }}.{{ it.expect("beats_linear", "fails", "unclear") }}
  regression:
    about: regression
    text: >-
      In regression, which the thesis defines but does not run, B-NEAT's RMSE is {{ it.span("regression_works") }} times ridge
      regression's and {{ it.span("regression_competitive") }} times the MLP's, so it is
      {{ it.case("regression_competitive", holds="always", fails="not always", unclear="not shown to be") }} within 10% of the dense networks.

  # ---------------------------------------------------------------- what does not
  orderings:
    about: the thesis's ranking of its methods
    text: >-
      The thesis ranks NEAT above B-NEAT. We
      {{ it.case("neat_beats_bneat", fails="do not find that", unclear="cannot confirm that") }}: they differ by
      {{ it.span("neat_beats_bneat") }} points. It also ranks the MLP above B-MLP, which we
      {{ it.case("mlp_beats_bmlp", holds="do find", fails="do not find", unclear="cannot confirm") }} ({{ it.span("mlp_beats_bmlp") }}).
  mlp_under_noise:
    about: Experiment III
    text: >-
      In the thesis the MLP's accuracy falls in step with the share of wrong labels.
      {{ it.case("mlp_falls_with_noise", fails="Ours does not", unclear="Ours is not shown to") }}: with 30% wrong, it changes by
      {{ it.span("mlp_falls_with_noise") }} points. Being Bayesian
      {{ it.case("bayes_regularises", fails="does not, as a rule,", unclear="is not shown to") }} make a network more robust.
  choices:
    about: the effect of each choice
    text: >-
      {{ it.expect("last_epoch_hurts", "holds", "unclear") }}{{ it.expect("clean_finetune_helps", "holds", "unclear") }}
      Scoring the MLP at its last epoch changes the accuracy that it keeps by {{ it.span("last_epoch_hurts") }} points.
      Fine-tuning on clean labels changes B-NEAT's by {{ it.span("clean_finetune_helps") }}, and the bounded loss by
      {{ it.span("squashing_helps") }}. Treated alike, B-NEAT is
      {{ it.case("robust_when_treated_alike", fails="not", unclear="not shown to be") }} the more robust.
  mnist_differences:
    about: the differences on MNIST
    text: >-
      On MNIST, all the known differences from the author's code together change our accuracy by
      {{ it.shown("mnist_differences_matter") }} points, which leaves us {{ it.shown("mnist_differences_explain") }} from the
      published figure. {{ it.case("mnist_differences_explain", holds="So they could account for it.",
        fails="So they do not account for it.", unclear="Whether they account for it stays open.") }}

  # ---------------------------------------------------------------- what evolution adds
  first_generation:
    about: the first generation
    text: >-
      {{ it.expect("evolution_adds", "fails", "unclear") }} The whole search is clearly more accurate than that control on
      {{ it.where("evolution_adds", "supports") }}, and clearly less accurate on {{ it.where("evolution_adds", "reversed") }}.
  random_search:
    about: the longer search
    text: >-
      Eight times as many change the accuracy by {{ it.shown("longer_search_helps") }} points, and multiply the size by
      {{ it.span("longer_search_grows") }}. That long search
      {{ it.case("longer_search_beats_random", holds="beats", fails="has no useful lead over", unclear="is not shown to beat") }}
      a random search of equal work ({{ it.span("longer_search_beats_random") }} points). It
      {{ it.case("longer_search_beats_first_generation", holds="beats", fails="has no useful lead over", unclear="is not shown to beat") }}
      the first generation ({{ it.span("longer_search_beats_first_generation") }}).
  ga_random_search:
    about: the GA against random search
    text: >-
      The other paper's GA
      {{ it.case("ga_beats_random_search", holds="beats", fails="has no useful lead over", unclear="is not shown to beat") }}
      a random search with as many evaluations: {{ it.shown("ga_beats_random_search") }} points.

  # ---------------------------------------------------------------- uncertainty
  unseen_digits:
    about: unseen digits
    text: >-
      Trained on the digits 0–4, B-NEAT picks out the digits 5–9 with an AUROC of
      {{ it.mean("bneat", "unseen_auroc", "mnist5") }}, and NEAT, which has no posterior, with
      {{ it.mean("neat", "unseen_auroc", "mnist5") }}. B-MLP gets {{ it.mean("bmlp", "unseen_auroc", "mnist5") }}, the MLP
      {{ it.mean("mlp", "unseen_auroc", "mnist5") }} and an ensemble of five {{ it.mean("mlp_ensemble", "unseen_auroc", "mnist5") }}.
      A posterior {{ it.case("posterior_helps_notice", holds="helps", fails="is no reliable help", unclear="is not shown to help") }}
      here, and a dense network {{ it.case("network_helps_notice", holds="helps", fails="is no reliable help", unclear="is not shown to help") }}.
  posterior:
    about: the comparison with Hamiltonian Monte Carlo
    text: >-
      The thesis's posterior
      {{ it.case("posterior_predicts_like_hmc", holds="predicts", fails="does not predict", unclear="is not shown to predict") }} like HMC on most
      data sets: its total variation from HMC, beyond the sampler's own noise, is {{ it.span("posterior_predicts_like_hmc") }}.
      Without tempering, its spread is {{ it.span("untempered_spreads_like_hmc") }} times HMC's, and its predictions are
      {{ it.case("untempered_closer_to_hmc", holds="closer", reversed="not closer", too_small="hardly closer",
        unclear="not shown to be closer") }} on most data sets.

  # ---------------------------------------------------------------- beyond the thesis
  guided_against_tuned:
    about: guided on the thesis's data
    text: >-
      On most of the thesis's data sets it is
      {{ it.case("guided_competitive_with_tuned", holds="competitive with every tuned peer", fails="not competitive with every tuned peer",
        unclear="not shown to be competitive with every tuned peer") }}, and differs from a tuned MLP by
      {{ it.span("guided_competitive_with_tuned", 1) }} points. The configuration caps its size there; uncapped, it is
      {{ it.span("uncapped_guided_smaller") }} times the size of the thesis's MLP.
  guided_against_pruning:
    about: guided on the thesis's data
    text: >-
      On the three large data sets it
      {{ it.case("guided_beats_pruning", holds="beats", fails="has no useful lead over", unclear="is not shown to beat") }} a dense
      network pruned to the same size ({{ it.span("guided_beats_pruning") }} points). It picks out unseen digits with an AUROC of
      {{ it.mean("bneat_guided", "unseen_auroc", "mnist5") }}, or
      {{ it.mean("bneat_guided:uncapped", "unseen_auroc", "mnist5") }} uncapped.
  suite:
    about: the suite of twenty other tables
    text: >-
      On twenty tables that played no part in its design, the median fit has {{ it.aim("median_size") }} elements and takes
      {{ it.aim("median_seconds") }} CPU seconds. Its loss is {{ it.span("suite_beats_thesis") }} times B-NEAT's and
      {{ it.span("suite_rivals_mlps") }} times the tuned MLP's. Its search
      {{ it.case("suite_search_helps", holds="beats", fails="has no useful lead over", unclear="is not shown to beat") }} its own first
      generation, with the lower loss on {{ it.aim("search_wins") }} tables. Under a tight cap it
      {{ it.case("suite_tight_beats_pruning", holds="beats", fails="has no useful lead over", unclear="is not shown to beat") }}
      pruning a dense network, with the lower loss on {{ it.aim("tight_wins") }}.
  suite_median:
    about: the suite of twenty other tables
    text: >-
      Leaving out an idea clearly raises the loss for {{ it.count("suite_every_idea_helps", "supports") }} ideas. Ratios across
      tables are Hodges–Lehmann estimates; the plain median of its loss is {{ it.aim("median_loss") }} times CatBoost's.
  suite_coverage:
    about: the coverage of guided's intervals
    text: >-
      On the larger regression tables, its 90% intervals cover between {{ it.aim("lowest_coverage") }} and
      {{ it.aim("highest_coverage") }} of the rows in each fifth of the predicted values.
