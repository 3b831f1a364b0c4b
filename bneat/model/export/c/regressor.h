#if NOISE_CURVE
/* The log of a factor on the noise: linear between the knots, and flat beyond them. */
static inline float net_noise_curve(float mean)
{
    int k = 1;
    while (k < NET_N_KNOTS - 1 && mean > net_knots[k])
        k++;
    const float share = net_clip((mean - net_knots[k - 1]) / (net_knots[k] - net_knots[k - 1]), 0, 1);
    return net_log_factors[k - 1] + share * (net_log_factors[k] - net_log_factors[k - 1]);
}

#endif
static inline void net_predict_uncertainty(const float *inputs, float *outputs, float *uncertainty)
{
    float mean = 0, squares = 0, count = 0, aleatoric = NET_NOISE_VARIANCE; /* of the scaled target */
#if NOISE_OUTPUT
    float log_factor = 0;
#endif
    net_state state;
    net_encode(inputs, state.values);
#if DRIFT
    const float excess = net_training_excess(state.values, 1, 0);
#endif
    net_prepare(&state);
    for (int sample = 0; sample < NET_N_PASSES; sample++) {
        const float *values = net_pass(&state, sample);
        for (int member = 0; member < NET_N_MEMBERS; member++) { /* Welford's running variance */
            const float difference = values[member] - mean;
            mean += difference / ++count;
            squares += difference * (values[member] - mean);
        }
#if NOISE_OUTPUT
        log_factor += values[NET_N_MEMBERS] / NET_N_PASSES;
#endif
    }
#if NOISE_OUTPUT
    aleatoric *= expf(2 * net_clip(log_factor, -NET_LARGEST_LOG_FACTOR, NET_LARGEST_LOG_FACTOR));
#endif
#if NOISE_CURVE
    aleatoric *= expf(2 * net_noise_curve(mean));
#endif
    float epistemic = NET_SPREAD_WEIGHT * squares / count;
    float y = NET_TARGET_MEAN + NET_TARGET_SCALE * mean, slope = NET_TARGET_SCALE;
#if ROOT_TARGET
    y = (y > 0 ? y * y : 0) + slope * slope * (aleatoric + epistemic) - NET_TARGET_SHIFT;
#endif
#if LOG_TARGET
    y = expf(net_clip(y + slope * slope * (aleatoric + epistemic) / 2, -INFINITY, NET_TARGET_CEILING));
    y -= NET_TARGET_SHIFT;
#endif
#if NONNEGATIVE
    y = y > 0 ? y : 0;
#endif
#if ROOT_TARGET
    slope *= 2 * sqrtf(net_clip(y + NET_TARGET_SHIFT, 1e-6f * NET_TARGET_SHIFT, INFINITY));
#endif
#if LOG_TARGET
    slope *= net_clip(y + NET_TARGET_SHIFT, 1e-6f * NET_TARGET_SHIFT, INFINITY);
#endif
#if DRIFT
    epistemic += NET_DRIFT * excess * excess;
#endif
    outputs[0] = y;
    outputs[1] = slope * sqrtf(aleatoric + epistemic);
    if (uncertainty) {
        uncertainty[1] = slope * slope * aleatoric;
        uncertainty[2] = slope * slope * epistemic;
        uncertainty[0] = uncertainty[1] + uncertainty[2];
    }
}

static inline void net_predict(const float *inputs, float *outputs)
{
    net_predict_uncertainty(inputs, outputs, 0);
}
