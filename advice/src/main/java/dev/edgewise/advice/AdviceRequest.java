package dev.edgewise.advice;

import dev.edgewise.learning.advice.Goal;
import dev.edgewise.learning.advice.Method;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a user asks of a table of past runs.
 *
 * @param workloads empty for the table's only one or, if {@code shared}, all of them
 * @param nodes the node counts to consider; empty for those in the table
 * @param candidates a table of the only configurations to consider
 * @param method null for the one that suits
 */
public record AdviceRequest(
    AdviceFiles tables,
    List<String> workloads,
    boolean shared,
    List<Integer> nodes,
    @Nullable Path candidates,
    Goal goal,
    boolean recurring,
    @Nullable Method method,
    long seed) {}
