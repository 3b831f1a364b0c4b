/* How far a row lies outside the training rows' clusters and ranges, which the margins widen. */
static inline float net_REGION_excess(const float *encoded, float radius_margin, float range_margin)
{
    float scaled[NET_REGION_SIZE], excess = 0, nearest = INFINITY;
    const float *centre = net_REGION_centres;
    for (int j = 0; j < NET_REGION_SIZE; j++) {
        const int i = net_REGION_inputs[j];
        const float low = net_REGION_lows[j], high = net_REGION_highs[j];
        scaled[j] = net_clip(encoded[i] * net_factors[i] + net_shifts[i], -NET_LIMIT, NET_LIMIT);
        const float beyond = fabsf(scaled[j] - net_clip(scaled[j], low, high)) - range_margin * (high - low);
        excess = beyond > excess ? beyond : excess;
    }
    for (int k = 0; k < NET_REGION_N_CENTRES; k++) {
        float squares = 0;
        for (int j = 0; j < NET_REGION_SIZE; j++) {
            const float difference = scaled[j] - *centre++;
            squares += difference * difference;
        }
        nearest = squares < nearest ? squares : nearest;
    }
    nearest = sqrtf(nearest) - radius_margin * NET_REGION_RADIUS;
    return nearest > excess ? nearest : excess;
}
