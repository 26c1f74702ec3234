package dev.edgewise.learning.advice;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The baseline: every candidate once, in random order, for as long as the caller goes on. */
final class RandomSearch extends WorkloadSearch {
  private final List<Configuration> order;

  RandomSearch(Question question, long seed) {
    super(question);
    order = Seeds.shuffled(candidates, Seeds.random(seed, 0));
  }

  @Override
  public Step next(List<Run> runs) {
    Set<Configuration> tried =
        own(runs).stream().map(Run::configuration).collect(Collectors.toSet());
    return order.stream()
        .filter(each -> !tried.contains(each))
        .findFirst()
        .map(each -> attempt(each, "it was drawn at random"))
        .orElse(ALL_TRIED);
  }
}
