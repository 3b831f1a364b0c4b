/* inputs: one value for each of net_input_names, in that order and in the table's own units.
 *   A gap is NAN, a date is the days since 1970-01-01 00:00 UTC, and a time is in seconds.
 *   A category is its code, as listed in net_category_names, or -1 for a value that is not listed.
#if CLASSIFIER
 * outputs: the probability of each label in net_output_names.
#else
 * outputs: the mean and the standard deviation, in the target's units.
#endif
 */
static inline void net_predict(const float *inputs, float *outputs);

#if CLASSIFIER
/* The same, and in uncertainty[3] the total, aleatoric and epistemic entropy, in nats. */
#else
/* The same, and in uncertainty[3] the total, aleatoric and epistemic variance. */
#endif
static inline void net_predict_uncertainty(const float *inputs, float *outputs, float *uncertainty);

#if CLASSIFIER
#if COSTS
/* The index of the label with the least expected cost. */
#else
/* The index of the likeliest label. */
#endif
static inline int net_decide(const float *outputs);

#endif
#if FLAG
/* 1 for a row unlike the training rows, else 0. */
static inline int net_unfamiliar(const float *inputs);

#endif
/* By exact UTF-8 text: an input's index or -1, and a category's code, -1, or NAN for "". */
static inline int net_input_index(const char *name);
static inline float net_category_code(int input, const char *text);
static inline const char *net_output_name(int output);
