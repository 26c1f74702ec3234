package dev.edgewise.node.server.service;

import dev.edgewise.node.core.port.LogCollector;
import dev.edgewise.node.drivers.JobLogs;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.run.LogChunk;
import dev.edgewise.node.model.run.RunLocation;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.OutputStream;

/** Brings logs home from cloud machines, a chunk at a time, and reads this node's for others. */
public final class LogCopies implements LogCollector {
  private final Calls calls;
  private final JobLogs logs;
  private final Context context;

  public LogCopies(Calls calls, JobLogs logs, Context context) {
    this.calls = calls;
    this.logs = logs;
    this.context = context;
  }

  @Override
  public void keep(RunLocation run, Runnable done) {
    OutputStream copy = logs.openCopy(run.id());
    Future.<Void>future(copied -> copyFrom(0, run, copy, copied))
        .eventually(
            () ->
                context.executeBlocking(
                    () -> {
                      copy.close();
                      return true;
                    },
                    false))
        .onComplete(over -> done.run());
  }

  /** A run that has yet to start has no log, and must not be taken to have a complete one. */
  public Future<LogChunk> read(Queries.ReadLog query, boolean awaitsStart) {
    return awaitsStart
        ? Future.succeededFuture(new LogChunk(new byte[0], false))
        : context.executeBlocking(() -> logs.read(query.run(), query.offset()), false);
  }

  private void copyFrom(long offset, RunLocation run, OutputStream copy, Promise<Void> copied) {
    calls
        .ask(run.node(), new Queries.ReadLog(run.id(), offset))
        .compose(
            chunk ->
                context.executeBlocking(
                    () -> {
                      copy.write(chunk.bytes());
                      return chunk;
                    },
                    false))
        .onComplete(
            chunk -> {
              if (chunk.complete() || chunk.bytes().length == 0) {
                copied.complete();
              } else {
                copyFrom(offset + chunk.bytes().length, run, copy, copied);
              }
            },
            copied::fail);
  }
}
