package dev.edgewise.learning.advice;

import dev.edgewise.learning.advice.internal.Constants;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apiguardian.api.API;

/** The searches, and which of them suits a question. */
public enum Method {
  CHERRYPICK,
  SCOUT,
  MICKY,
  SMARTYARN,
  SMARTYARN_UNGUARDED,
  RANDOM,
  COORDINATE_DESCENT;

  /** A method, with one clause on why it suits. */
  public record Choice(Method method, String reason) {}

  public static Choice choose(Question question) {
    if (question.workloads().size() > 1) {
      return new Choice(
          MICKY, question.workloads().size() + " workloads are to share one configuration");
    }
    if (question.recurring() && question.goal().hasDeadline()) {
      return new Choice(
          SMARTYARN,
          "each trial is a real run with a deadline, so it moves in small, guarded steps");
    }
    return SCOUT
        .obstacle(question)
        .map(obstacle -> new Choice(CHERRYPICK, "it needs no history, and scout " + obstacle))
        .orElseGet(
            () ->
                new Choice(
                    SCOUT,
                    question.history().profiledOn(question.candidates())
                        + " other workloads have run on these configurations with metrics, which saves most trials"));
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Says what this method needs and the question lacks, as a clause that follows its name. */
  public Optional<String> obstacle(Question question) {
    if ((question.workloads().size() > 1) != (this == MICKY)) {
      return Optional.of(
          this == MICKY ? "needs a group of workloads" : "takes one workload at a time");
    }
    if ((this == SMARTYARN || this == SMARTYARN_UNGUARDED) && !question.goal().hasDeadline()) {
      return Optional.of("needs a deadline");
    }
    if (this == SCOUT
        && question.history().profiledOn(question.candidates()) < Scout.LEAST_HISTORY) {
      return Optional.of(
          "needs %d other workloads that ran, with metrics, on half of the configurations"
              .formatted(Scout.LEAST_HISTORY));
    }
    return Optional.empty();
  }

  /** Throws {@link IllegalArgumentException} if there is an {@link #obstacle}. */
  public Search search(Question question, long seed) {
    Optional<String> obstacle = obstacle(question);
    if (obstacle.isPresent()) {
      throw new IllegalArgumentException(label() + " " + obstacle.get());
    }
    return search(question, seed, Map.of());
  }

  /**
   * Replaces some of the search's constants by name, and looks for no obstacle. It is for choosing
   * them, and the names may change in any release.
   */
  @API(status = API.Status.INTERNAL)
  public Search search(Question question, long seed, Map<String, Double> replaced) {
    Constants constants = new Constants(replaced);
    return switch (this) {
      case CHERRYPICK -> new CherryPick(question, seed, constants);
      case SCOUT -> new Scout(question, constants);
      case MICKY -> new Micky(question, seed, constants);
      case SMARTYARN, SMARTYARN_UNGUARDED ->
          new SmartYarn(question, this == SMARTYARN, seed, constants);
      case RANDOM -> new RandomSearch(question, seed);
      case COORDINATE_DESCENT -> new CoordinateDescent(question, seed);
    };
  }
}
