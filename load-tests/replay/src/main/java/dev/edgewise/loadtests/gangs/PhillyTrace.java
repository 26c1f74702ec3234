package dev.edgewise.loadtests.gangs;

import java.util.List;
import java.util.Map;

/**
 * The usable jobs of Microsoft's Philly trace, in order of submission and then of the input.
 *
 * @param skipped how many records of the whole input could not be used, by reason
 */
public record PhillyTrace(List<PhillyJob> jobs, Map<String, Long> skipped) {}
