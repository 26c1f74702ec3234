package dev.edgewise.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a list.
 *
 * @param next pass it as {@code cursor} for the following page; null on the last
 * @param unreachable nodes that did not answer; their part is missing or, at a coordinator, as last
 *     seen
 */
public record Page<T>(List<T> items, @Nullable String next, List<String> unreachable) {}
