package dev.edgewise.node.service;

import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.execution.JobLogs;
import dev.edgewise.node.protocol.LogKeeper;
import dev.edgewise.node.protocol.RunAt;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.OutputStream;

/** Brings logs home from cloud machines, a chunk at a time. */
public final class LogCopies implements LogKeeper {
  private final Calls calls;
  private final JobLogs logs;
  private final Context context;

  public LogCopies(Calls calls, JobLogs logs, Context context) {
    this.calls = calls;
    this.logs = logs;
    this.context = context;
  }

  @Override
  public void keep(RunAt run, Runnable done) {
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

  private void copyFrom(long offset, RunAt run, OutputStream copy, Promise<Void> copied) {
    calls
        .ask(run.node(), new Query.ReadLog(run.id(), offset))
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
