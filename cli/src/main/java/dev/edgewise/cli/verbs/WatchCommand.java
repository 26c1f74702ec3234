package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobEvent;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.EventPage;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.EventRequest;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UsageException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "watch",
    footer = {
      "%nWith ids, it ends once those jobs have, and exits with 1 unless all succeed.",
      "%nExamples:",
      "  edgewise watch --tag run=7",
      "  edgewise watch --state failed,lost --since 10m --jsonl"
    },
    description = "Print each change of a job as it happens.")
public final class WatchCommand extends Verb {
  private static final String FOLLOWED = "the jobs";

  @Parameters(paramLabel = "ID", description = "Only these jobs.")
  List<String> ids = new ArrayList<>();

  @Mixin ScopeOptions scope = new ScopeOptions();

  @Option(
      names = "--state",
      paramLabel = "STATE",
      split = ",",
      description = "Only changes that leave a job in one of these states. Repeatable.")
  List<String> states = new ArrayList<>();

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Begin in the past: 10m, 2026-01-31 or 2026-01-31T12:00:00Z.")
  @Nullable String since;

  @Option(
      names = "--cursor",
      paramLabel = "CURSOR",
      description = "Begin after the event that had this cursor in --jsonl.")
  @Nullable String cursor;

  @Option(names = "--jsonl", description = "Print each event as one line of JSON.")
  boolean jsonl;

  /** The jobs that were named, as they were last printed. */
  private final Map<String, JobEvent.Change> named = new HashMap<>();

  private final Map<String, String> homes = new HashMap<>();

  @Override
  int run(Terminal terminal) throws InterruptedException {
    EventRequest request = Flags.accepted(this::request);
    NodeApi api = node.api();
    EventPage page = api.ask(EventRequest.ROUTE, request, EventPage.class);
    // After the first page, so that no change falls between the two.
    lookUp(api, page.cursor(), terminal);
    while (true) {
      page.events().forEach(event -> print(event, terminal));
      // Some changes make no event: a job's move to a new home, and the end of a task that its
      // array never started. So the named jobs are looked up whenever the stream is quiet.
      if (page.events().isEmpty()
          || page.events().stream().anyMatch(event -> event.type() == JobEvent.Type.MISSED)) {
        String now = page.cursor();
        api.outlastingOutages(FOLLOWED, () -> lookUp(api, now, terminal));
      }
      if (terminal.out.checkError()) {
        return LogRelay.READER_LEFT;
      }
      if (!ids.isEmpty() && named.values().stream().allMatch(job -> job.state().isFinal())) {
        return named.values().stream().allMatch(job -> job.state() == JobState.SUCCEEDED)
            ? ExitCode.OK
            : ExitCode.SOFTWARE;
      }
      EventRequest next = request.after(page.cursor());
      page =
          api.outlastingOutages(FOLLOWED, () -> api.ask(EventRequest.ROUTE, next, EventPage.class));
    }
  }

  private EventRequest request() {
    Map<String, String> tags = scope.allTags();
    if (!ids.isEmpty()
        && (!tags.isEmpty() || !states.isEmpty() || since != null || cursor != null)) {
      throw new UsageException("give either the ids of jobs, or flags that select them");
    }
    if (since != null && cursor != null) {
      throw new UsageException("--since and --cursor do not go together");
    }
    return new EventRequest(ids, states, tags, scope.home, scope.tenant, since, cursor, null);
  }

  /** Prints how the named jobs stand now. */
  private boolean lookUp(NodeApi api, String at, Terminal terminal) {
    for (String id : ids) {
      JobEvent.Change known = named.get(id);
      if (known == null || !known.state().isFinal()) {
        Job job = api.get(JobSelector.ref(id, homes.getOrDefault(id, scope.home), scope.tenant));
        homes.put(id, job.home());
        JobEvent.Change now = JobEvent.Change.of(job);
        if (!now.equals(known)) {
          named.put(id, now);
          show(
              new JobEvent(JobEvent.Type.JOB, at, Instant.now(), job.home(), now, null, null),
              terminal);
        }
      }
    }
    return true;
  }

  private void print(JobEvent event, Terminal terminal) {
    JobEvent.Change job = event.job();
    if (job != null && !ids.isEmpty()) {
      JobEvent.Change known = requireNonNull(named.get(job.id()));
      // Other homes, and for an admin other tenants, may have jobs of that id.
      if (known.state().isFinal()
          || known.equals(job)
          || !known.tenant().equals(job.tenant())
          || !event.home().equals(homes.get(job.id()))) {
        return;
      }
      named.put(job.id(), job);
    }
    show(event, terminal);
  }

  private void show(JobEvent event, Terminal terminal) {
    JobEvent.Change job = event.job();
    if (jsonl) {
      terminal.out.println(Wire.tree(event));
    } else if (job != null) {
      terminal.line(
          "%s  %-9s  %s  %s"
              .formatted(
                  event.at().truncatedTo(ChronoUnit.SECONDS),
                  job.state().label(),
                  job.id(),
                  details(event.home(), job)));
    } else if (event.type() == JobEvent.Type.MISSED) {
      terminal.note(
          "any changes from %s to %s were missed: %s; 'edgewise jobs' shows how the jobs stand"
              .formatted(
                  requireNonNull(event.since()).truncatedTo(ChronoUnit.SECONDS),
                  event.at().truncatedTo(ChronoUnit.SECONDS),
                  event.detail()));
    } else if (event.type() == JobEvent.Type.UNREACHABLE) {
      terminal.note("no events from " + event.home() + " for now: " + event.detail());
    } else if (event.type() == JobEvent.Type.REACHABLE) {
      terminal.note(event.home() + " is back in reach");
    }
  }

  private static String details(String home, JobEvent.Change job) {
    return "home "
        + home
        + (job.node() == null ? "" : ", node " + job.node())
        + (job.attempt() > 1 ? ", attempt " + job.attempt() : "")
        + (job.reason() == null ? "" : ": " + job.reason());
  }
}
