package dev.edgewise.advice;

import dev.edgewise.api.internal.Spelling;
import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.History;
import dev.edgewise.learning.advice.Method;
import dev.edgewise.learning.advice.Question;
import dev.edgewise.learning.advice.Run;
import dev.edgewise.learning.advice.Search;
import dev.edgewise.learning.advice.Step;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Sheet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Names the next configuration to try, or the answer, from a user's table of past runs. */
public final class Adviser {
  private Adviser() {}

  public static Advice advise(AdviceRequest request) {
    PastRuns table = PastRuns.read(request.tables());
    Question question =
        new Question(
            workloads(request, table),
            candidates(request, table),
            request.goal(),
            History.of(table.runs()),
            request.recurring());
    Method.Choice choice =
        request.method() == null
            ? Method.choose(question)
            : new Method.Choice(request.method(), "it was asked for");
    Optional<String> obstacle = choice.method().obstacle(question);
    if (obstacle.isPresent()) {
      throw new BadInputException(choice.method().label() + " " + obstacle.get());
    }
    Set<String> workloads = Set.copyOf(question.workloads());
    Set<Configuration> candidates = Set.copyOf(question.candidates());
    List<Run> own =
        table.runs().stream()
            .filter(
                run ->
                    workloads.contains(run.workload()) && candidates.contains(run.configuration()))
            .toList();
    Search search = choice.method().search(question, request.seed());
    List<String> metrics = choice.method() == Method.SCOUT ? table.metrics() : List.of();
    Step step = search.next(own);
    return new Advice(
        question.workloads(),
        own.size(),
        table.planned(),
        candidates.size(),
        candidates.stream().map(Configuration::nodes).distinct().sorted().toList(),
        metrics,
        table.otherColumns().stream().filter(title -> !metrics.contains(title)).toList(),
        request.goal().objective().label(),
        request.goal().hasDeadline() ? request.goal().deadlineSeconds() : null,
        choice.method().label(),
        choice.reason(),
        step instanceof Step.Stop,
        step.reason(),
        step instanceof Step.Try next ? Advice.Next.of(next) : null,
        search
            .best(own)
            .map(
                best ->
                    Advice.Best.of(best, workloads.size() == 1 ? Run.medians(own).get(best) : null))
            .orElse(null));
  }

  private static List<String> workloads(AdviceRequest request, PastRuns table) {
    Set<String> known = table.applications().keySet();
    if (known.isEmpty()) {
      return request.workloads().isEmpty() ? List.of(PastRuns.ONLY_WORKLOAD) : request.workloads();
    }
    if (request.workloads().isEmpty()) {
      if (known.size() > 1 && !request.shared()) {
        throw new BadInputException(
            "%s has %d workloads, such as %s; name one with --workload, or give --shared to seek one configuration for all"
                .formatted(
                    table.file(), known.size(), BadInputException.quote(known.iterator().next())));
      }
      return List.copyOf(known);
    }
    return request.workloads().stream()
        .map(
            typed ->
                known.stream()
                    .filter(typed::equalsIgnoreCase)
                    .findFirst()
                    .orElseThrow(
                        () ->
                            new BadInputException(
                                "%s has no workload %s; the nearest is %s. For a new one, add a row with no run time"
                                    .formatted(
                                        table.file(),
                                        BadInputException.quote(typed),
                                        BadInputException.quote(Spelling.nearest(typed, known))))))
        .toList();
  }

  private static List<Configuration> candidates(AdviceRequest request, PastRuns table) {
    Set<Configuration> candidates = new TreeSet<>(PastRuns.ORDER);
    if (request.candidates() != null) {
      Sheet sheet = request.tables().columns().read(request.candidates());
      new UnknownColumns(sheet, request.tables().columns()).checkCount();
      sheet.rows().forEach(row -> candidates.add(table.prices().configuration(sheet, row)));
      checkCount(candidates.size());
    } else {
      Set<Integer> counts =
          Set.copyOf(
              request.nodes().isEmpty()
                  ? table.listed().stream().map(Configuration::nodes).toList()
                  : request.nodes());
      checkCount((long) counts.size() * table.prices().types().size());
      table
          .prices()
          .types()
          .forEach(type -> counts.forEach(nodes -> candidates.add(new Configuration(type, nodes))));
    }
    return List.copyOf(candidates);
  }

  private static void checkCount(long candidates) {
    if (candidates == 0) {
      throw new BadInputException(
          "there is no configuration to choose from; give --prices with --nodes or --candidates");
    }
    if (candidates > Question.MAX_CANDIDATES) {
      throw new BadInputException(
          "there are %d configurations to choose from, and the limit is %d; narrow them with --nodes or --candidates"
              .formatted(candidates, Question.MAX_CANDIDATES));
    }
  }
}
