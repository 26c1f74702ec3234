package dev.edgewise.learning.advice;

/** What a search wants next. */
public sealed interface Step {
  /** Returns one clause for the user. */
  String reason();

  /** Run this, add the {@link Run} to the list whether or not it completed, and ask again. */
  record Try(String workload, Configuration configuration, String reason) implements Step {}

  /** No further trial is worth its cost; {@link Search#best} is the answer. */
  record Stop(String reason) implements Step {}
}
