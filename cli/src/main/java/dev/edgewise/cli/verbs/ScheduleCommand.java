package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.Schedule;
import dev.edgewise.api.ScheduleSpec;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.api.internal.format.ScheduleNames;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.tables.output.TextTable;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "schedule",
    footer = {
      "%nExample:",
      "  edgewise schedule add nightly --cron '30 2 * * *' -- ./backup.sh",
      "  edgewise jobs --tag schedule=nightly"
    },
    description = "Add, list and remove jobs that are submitted at set times.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      ScheduleCommand.Add.class,
      ScheduleCommand.ListAll.class,
      ScheduleCommand.Remove.class
    })
public final class ScheduleCommand {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mmXXX", Locale.ROOT);

  private ScheduleCommand() {}

  record Listing(List<Schedule> items, List<String> unreachable) {}

  @Command(
      name = "add",
      modelTransformer = Add.WithoutRefusedFlags.class,
      customSynopsis = "edgewise schedule add NAME --cron=EXPRESSION [OPTIONS] -- CMD...",
      description = "Have this node submit a job at each time of a cron expression.")
  static final class Add extends QueryVerb<Schedule> {
    static final class WithoutRefusedFlags extends RefusedFlags {
      WithoutRefusedFlags() {
        super("--id", "--after", "--no-journal");
      }
    }

    @Option(
        names = "--cron",
        required = true,
        paramLabel = "EXPRESSION",
        description = "Minute, hour, day, month and weekday, like '30 2 * * MON-FRI'; or @daily.")
    String cron = "";

    @Option(
        names = "--zone",
        paramLabel = "NAME",
        description = "Like Europe/Berlin. Default: UTC.")
    String zone = "UTC";

    @Option(
        names = "--overlap",
        paramLabel = "skip|allow|replace",
        description = "What to do if the previous job is still unfinished. Default: skip.")
    ScheduleSpec.Overlap overlap = ScheduleSpec.Overlap.SKIP;

    @Option(
        names = "--missed",
        paramLabel = "run|skip",
        description = "Whether the latest missed time runs late, as after downtime. Default: run.")
    ScheduleSpec.Missed missed = ScheduleSpec.Missed.RUN;

    @Mixin EveryNodeOption everyNode = new EveryNodeOption();
    @Mixin JobOptions job = new JobOptions();

    @Override
    Schedule ask(NodeApi api, Terminal terminal) throws InterruptedException {
      if (job.command.isEmpty()) {
        throw new UsageException("give the schedule a name, and then a command after --");
      }
      // The job's flags take every word that is no option, and the name is the first.
      String route = routeOf(job.command.remove(0));
      JobSpec described = job.prepare(() -> api, terminal).toBuilder().id(job.id).build();
      return api.put(
          route,
          new ScheduleSpec(cron, zone, described, overlap, missed, everyNode.given),
          Schedule.class);
    }

    @Override
    void print(Schedule added, Terminal terminal) {
      terminal.line(
          "schedule %s of %s is at %s; next: %s"
              .formatted(
                  added.name(),
                  added.tenant(),
                  added.home(),
                  requireNonNullElse(inItsZone(added, added.next()), "none")));
    }
  }

  @Command(name = "list", description = "List the schedules of every node, in their own zones.")
  static final class ListAll extends QueryVerb<Listing> {
    @Mixin Place place = new Place();

    @Override
    Listing ask(NodeApi api, Terminal terminal) {
      return api.read(place.on("/v1/schedules"), Listing.class);
    }

    @Override
    void print(Listing schedules, Terminal terminal) {
      TextTable.of(schedules.items())
          .column("NAME", Schedule::name)
          .column("TENANT", Schedule::tenant)
          .column("HOME", Schedule::home)
          .column("CRON", each -> each.spec().cron())
          .column("ZONE", each -> each.spec().zone())
          .column("NEXT", each -> inItsZone(each, each.next()))
          .column("LAST", each -> inItsZone(each, each.last()))
          .column("OUTCOME", ListAll::outcome)
          .column("JOB", each -> JobText.brief(each.spec().job()))
          .print(terminal.out);
      schedules.items().stream()
          .filter(each -> each.note() != null)
          .forEach(each -> terminal.note(each.name() + ": " + each.note()));
      terminal.noteIfPartial(schedules.unreachable());
    }

    private static @Nullable String outcome(Schedule schedule) {
      return schedule.outcome().isEmpty()
          ? null
          : schedule.outcome().entrySet().stream()
              .map(
                  each ->
                      (schedule.spec().everyNode() ? each.getValue() + " " : "") + each.getKey())
              .collect(joining(", "));
    }
  }

  @Command(name = "remove", description = "Remove a schedule. Jobs that it has submitted go on.")
  static final class Remove extends QueryVerb<Schedule> {
    @Parameters(paramLabel = "NAME", description = "The schedule's name.")
    String name = "";

    @Mixin Place place = new Place();

    @Override
    Schedule ask(NodeApi api, Terminal terminal) {
      return api.delete(place.on(routeOf(name)), Schedule.class);
    }

    @Override
    void print(Schedule removed, Terminal terminal) {
      terminal.line(
          "schedule %s of %s is removed from %s"
              .formatted(removed.name(), removed.tenant(), removed.home()));
    }
  }

  /** The flags that say whose schedules are meant. */
  static final class Place {
    @Option(names = "--home", paramLabel = "NODE", description = "Only at this node.")
    @Nullable String home;

    @Option(names = "--tenant", paramLabel = "NAME", description = "For an admin: of this tenant.")
    @Nullable String tenant;

    String on(String route) {
      return new Target(route).with("home", home).with("tenant", tenant).text();
    }
  }

  private static String routeOf(String name) {
    return "/v1/schedules/" + ScheduleNames.check(name);
  }

  private static @Nullable String inItsZone(Schedule schedule, @Nullable Instant time) {
    try {
      return time == null ? null : TIME.format(time.atZone(ZoneId.of(schedule.spec().zone())));
    } catch (DateTimeException unknownHere) {
      return String.valueOf(time);
    }
  }
}
