package dev.edgewise.node.server;

import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.client.EventRequest;
import dev.edgewise.node.content.Content;
import dev.edgewise.node.content.ContentStores;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.access.TokenStore;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.server.audit.AuditList;
import dev.edgewise.node.server.audit.AuditTrail;
import dev.edgewise.node.server.barrier.GangWorkers;
import dev.edgewise.node.server.bus.BusOperations;
import dev.edgewise.node.server.export.Exporter;
import dev.edgewise.node.server.export.RecentRatios;
import dev.edgewise.node.server.feature.Feature;
import dev.edgewise.node.server.http.AuditRoutes;
import dev.edgewise.node.server.http.CallRoute;
import dev.edgewise.node.server.http.ContentRoutes;
import dev.edgewise.node.server.http.EventRoutes;
import dev.edgewise.node.server.http.FunctionRoutes;
import dev.edgewise.node.server.http.HttpApi;
import dev.edgewise.node.server.http.HttpRoutes;
import dev.edgewise.node.server.http.JobRoutes;
import dev.edgewise.node.server.http.LogRoutes;
import dev.edgewise.node.server.http.ModelRoutes;
import dev.edgewise.node.server.http.NodeRoutes;
import dev.edgewise.node.server.http.OverviewRoutes;
import dev.edgewise.node.server.http.ScheduleRoutes;
import dev.edgewise.node.server.http.SecretRoutes;
import dev.edgewise.node.server.http.SelectionRoutes;
import dev.edgewise.node.server.http.TakeoverRoutes;
import dev.edgewise.node.server.http.TokenRoutes;
import dev.edgewise.node.server.metrics.NodeMetrics;
import dev.edgewise.node.server.service.ActivityService;
import dev.edgewise.node.server.service.BatchService;
import dev.edgewise.node.server.service.DrainService;
import dev.edgewise.node.server.service.EventService;
import dev.edgewise.node.server.service.EveryNodeService;
import dev.edgewise.node.server.service.JobListService;
import dev.edgewise.node.server.service.JobService;
import dev.edgewise.node.server.service.LogFinder;
import dev.edgewise.node.server.service.NodeService;
import dev.edgewise.node.server.service.PipelineService;
import dev.edgewise.node.server.service.RequestReader;
import dev.edgewise.node.server.service.ResubmissionService;
import dev.edgewise.node.server.service.ScheduleService;
import dev.edgewise.node.server.service.VersionNotes;
import io.vertx.ext.web.Router;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds what serves clients: the services, and the routes and bus addresses that lead to them. */
final class ClientApi {
  private final Feature.Parts parts;
  private final Core core;
  private final Tokens tokens;
  private final AuditTrail audit;
  private final RequestReader reader;
  private final JobService jobs;
  private final JobListService lists;
  private final HttpRoutes routes = new HttpRoutes();
  private final BusOperations bus;

  ClientApi(
      Feature.Parts parts,
      Core core,
      Tokens tokens,
      AuditTrail audit,
      RequestReader reader,
      GangWorkers gangWorkers,
      @Nullable Coordination coordination) {
    this.parts = parts;
    this.core = core;
    this.tokens = tokens;
    this.audit = audit;
    this.reader = reader;
    jobs = new JobService(core, parts.peers(), parts.calls(), parts.loop(), audit);
    lists =
        new JobListService(
            parts.peers(),
            parts.calls(),
            coordination == null
                ? (home, filter) -> new Queries.Listing(List.of(), false)
                : coordination::lastSeen);
    bus = new BusOperations(tokens, reader, jobs, gangWorkers);
    JobRoutes.addBarrierTo(routes, tokens, gangWorkers);
  }

  void addJobRoutes(Content content, JobFiles files) {
    PipelineService pipelines = new PipelineService(core, audit);
    ResubmissionService resubmissions =
        new ResubmissionService(
            new ResubmissionService.Parts(
                parts.peers(), parts.calls(), core, files, jobs, pipelines));
    JobRoutes.addTo(routes, jobs, new BatchService(core, jobs), pipelines);
    JobRoutes.addResubmissionsTo(routes, resubmissions);
    new SelectionRoutes(lists, parts.loop()).addTo(routes);
    ScheduleRoutes.addTo(
        routes,
        new ScheduleService(core.schedules(), parts.peers(), parts.calls(), audit),
        new EveryNodeService(core.schedules().nodes(), jobs));
    EventService events = new EventService(core.eventReaders(), tokens, parts.loop());
    EventRoutes.addTo(routes, events, tokens, parts.loop());
    bus.add(Addresses.EVENTS, Action.READ, EventRequest.class, events::next);
    FunctionRoutes.addTo(routes, core.functions());
    new CallRoute(jobs, resubmissions, content).addTo(routes);
    LogFinder finder = new LogFinder(parts.peers(), parts.calls(), parts.fleet());
    new LogRoutes(jobs, finder, parts.loop()).addTo(routes);
    new ContentRoutes(parts.peers().self().name(), content, jobs).addTo(routes);
  }

  void addNodeRoutes(
      TokenStore issued, ContentStores stores, NodeMetrics metrics, double fairness) {
    Peers peers = parts.peers();
    VersionNotes versions = new VersionNotes(peers, parts.fleet(), parts.loop());
    parts.loop().later(versions::keepLogging);
    NodeService nodes = new NodeService(core, core, peers, versions, parts.fleet(), parts.loop());
    Exporter exporter = new Exporter(nodes, lists, peers, parts.calls(), parts.context(), fairness);
    NodeRoutes.addTo(routes, nodes, parts.fleet(), core::use, metrics::scrape);
    NodeRoutes.addDrainsTo(routes, new DrainService(peers, parts.calls(), audit));
    TakeoverRoutes.addTo(routes, core.takeovers());
    TokenRoutes.addTo(routes, tokens, issued, parts.fleet());
    SecretRoutes.addTo(routes, core.secrets());
    AuditRoutes.addTo(routes, new AuditList(peers, parts.calls()), parts.loop());
    ModelRoutes.addTo(routes, parts.models());
    OverviewRoutes.addTo(
        routes,
        new ActivityService(core, peers, parts.calls(), parts.fleet(), parts.models(), stores),
        exporter,
        new RecentRatios(exporter, parts.context()));
  }

  HttpRoutes routes() {
    return routes;
  }

  BusOperations bus() {
    return bus;
  }

  /** Blocks. Call it once every route is added. */
  Router router(HttpApi.Contract contract) {
    return HttpApi.router(parts.context(), contract, routes, tokens, reader, audit);
  }
}
