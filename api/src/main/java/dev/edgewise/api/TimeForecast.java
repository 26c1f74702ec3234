package dev.edgewise.api;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A duration that a node expects, and how far to trust it.
 *
 * @param error how far off it usually is; null with fewer than two samples
 * @param age the time since its newest sample; null with none
 * @param samples how many measurements it rests on; zero for an estimate or an assumption
 */
public record TimeForecast(
    Duration mean, @Nullable Duration error, @Nullable Duration age, long samples) {}
