package dev.edgewise.node.server.http;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.Page;
import dev.edgewise.api.ScheduleSpec;
import dev.edgewise.api.internal.format.ScheduleNames;
import dev.edgewise.node.core.home.Accepted;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.service.EveryNodeService;
import dev.edgewise.node.server.service.ScheduleService;

/** The operations on schedules, and the one that submits a job for every node. */
public final class ScheduleRoutes {
  private ScheduleRoutes() {}

  public static void addTo(
      HttpRoutes routes, ScheduleService schedules, EveryNodeService everyNode) {
    routes.json(
        "listSchedules",
        Action.READ,
        request ->
            schedules.list(
                request.caller().tenantListed(request.text("tenant")), request.text("home")));
    routes.add(
        "addSchedule",
        Action.SUBMIT,
        ScheduleSpec.class,
        (request, spec) ->
            schedules
                .add(request.caller(), name(request), spec)
                .onComplete(
                    added -> request.reply(added.isNew() ? 201 : 200, added.schedule()),
                    request::fail));
    routes.json(
        "removeSchedule",
        Action.CANCEL,
        request ->
            schedules.remove(
                request.caller(), request.tenant(), name(request), request.text("home")));
    routes.add(
        "submitToEveryNode",
        Action.SUBMIT,
        JobSpec.class,
        (request, job) ->
            everyNode
                .submit(request.caller(), job)
                .onComplete(all -> reply(request, all), request::fail));
  }

  private static void reply(ApiRequest request, EveryNodeService.Submitted all) {
    request.reply(
        all.jobs().stream().anyMatch(Accepted::isNew) ? 202 : 200,
        new Page<>(all.jobs().stream().map(Accepted::job).toList(), null, all.unreachable()));
  }

  private static String name(ApiRequest request) {
    return Refusals.ifMalformed(() -> ScheduleNames.check(request.path("name")));
  }
}
