package dev.edgewise.node.drivers;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.format.CallFields;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.model.run.Answer;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.Journalling;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpHeaders;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Optional;

/** Sends a call's payload, and turns the answer into the call's ending. On the loop. */
final class CallBodies {
  private static final int REASON_BYTES = 300;

  private final Context context;
  private final Workspaces workspaces;
  private final Workspaces.OutputStore outputs;

  CallBodies(Context context, Workspaces workspaces, Workspaces.OutputStore outputs) {
    this.context = context;
    this.workspaces = workspaces;
    this.outputs = outputs;
  }

  Future<Void> send(Assignment call, HttpClientRequest request) {
    JobSpec job = call.spec();
    request
        .putHeader(
            HttpHeaders.CONTENT_TYPE,
            requireNonNullElse(
                job.contentType(),
                job.inputs().isEmpty() ? "application/json" : "application/octet-stream"))
        .putHeader("Edgewise-Job-Id", job.id())
        .putHeader("Edgewise-Attempt", Integer.toString(call.attempt()));
    if (job.inputs().isEmpty()) {
      JsonNode payload = job.payload();
      return request.end(
          Buffer.buffer(
              payload == null
                  ? new byte[0]
                  : job.contentType() == null
                      ? Wire.bytes(payload)
                      : ((BinaryNode) payload).binaryValue()));
    }
    String file = workspaces.preparedFor(call).resolve(job.inputs().get(0).name()).toString();
    return context
        .owner()
        .fileSystem()
        .open(file, new OpenOptions().setWrite(false).setCreate(false))
        .compose(
            content ->
                content
                    .setReadBufferSize(1 << 16)
                    .size()
                    .compose(
                        size ->
                            content
                                .pipe()
                                .endOnFailure(false)
                                .to(
                                    request.putHeader(
                                        HttpHeaders.CONTENT_LENGTH, Long.toString(size))))
                    .eventually(content::close))
        .onFailure(failure -> request.reset(0, failure));
  }

  /** Drops the file of a call that had its payload in one. */
  void release(Assignment call) {
    workspaces.discard(call);
  }

  Future<Driver.Ending> endingOf(
      Assignment call, int version, InstanceConnection.Response response) {
    Buffer body = response.body();
    if (response.status() / 100 != 2) {
      String words =
          body.getString(0, Math.min(body.length(), REASON_BYTES)).strip().replaceAll("\\s+", " ");
      return Future.succeededFuture(
          new Driver.Failed(
              "the function answered "
                  + response.status()
                  + (words.isEmpty() ? "" : ": " + words)));
    }
    String type =
        Optional.ofNullable(response.contentType()).filter(CallFields::isMediaType).orElse(null);
    JobSpec job = call.spec();
    if (body.length()
        <= Answer.inlineLimit(job.contentType() != null, !Journalling.isWaived(job))) {
      return Future.succeededFuture(
          new Driver.Answered(new Answer(version, type, body.getBytes())));
    }
    return context
        .executeBlocking(
            () ->
                outputs.keep(
                    call.tenant(),
                    Answer.OUTPUT,
                    body.length(),
                    new ByteArrayInputStream(body.getBytes())),
            false)
        .<Driver.Ending>map(
            kept ->
                new Driver.Produced(
                    new Driver.Answered(new Answer(version, type, null)), List.of(kept)))
        .otherwise(
            failure -> LocalTask.failed("its answer cannot be kept: " + failure.getMessage()));
  }
}
