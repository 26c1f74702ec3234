package dev.edgewise.node.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.FunctionSpec;
import dev.edgewise.api.internal.Resubmission;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.content.Content;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.run.Answer;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.service.JobService;
import dev.edgewise.node.server.service.ResubmissionService;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Calls a function with a request's bytes, and answers with the function's. */
public final class CallRoute {
  static final String PATH = "/v1/functions/:name/call";

  private static final Duration USUAL_WAIT = Duration.ofMinutes(5);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(30);
  private static final String PAYLOAD = "payload";

  private final JobService jobs;
  private final ResubmissionService resubmissions;
  private final Content content;

  public CallRoute(JobService jobs, ResubmissionService resubmissions, Content content) {

    this.jobs = jobs;
    this.resubmissions = resubmissions;
    this.content = content;
  }

  public void addTo(HttpRoutes routes) {
    routes.add("callFunction", Action.SUBMIT, this::call);
  }

  private void call(ApiRequest request) {
    JobSpec.Builder call = Refusals.ifMalformed(() -> described(request));
    Duration wait =
        Collections.min(
            List.of(
                requireNonNullElse(request.parsed("wait", Durations::parse), USUAL_WAIT),
                LONGEST_WAIT));
    String sentTo = request.text(Failover.SENT_TO);
    BooleanSupplier abandoned = () -> request.context().response().closed();
    withBody(request, call)
        .compose(
            spec ->
                sentTo == null
                    ? jobs.call(request.caller(), spec, wait, abandoned)
                    : resubmissions
                        .pass(
                            request.caller(),
                            Refusals.ifMalformed(() -> new Resubmission(sentTo, spec, null)))
                        .compose(passed -> jobs.await(passed.jobs().get(0), wait, abandoned)))
        .onComplete(found -> answer(request, found), request::fail);
  }

  private static JobSpec.Builder described(ApiRequest request) {
    String type = request.context().request().getHeader(HttpHeaders.CONTENT_TYPE);
    return JobSpec.function(request.path("name"))
        .contentType(type == null || type.isEmpty() ? "application/octet-stream" : type)
        .id(request.text("id"))
        .weight(wholeNumber(request, "weight", 1))
        .retries(wholeNumber(request, "retries", 0))
        .timeout(request.parsed("timeout", Durations::parse))
        .deadline(request.parsed("deadline", Durations::parse))
        .journal(waivesJournal(request) ? Boolean.FALSE : null)
        .stay(
            Optional.ofNullable(oneOf(request, "stay", "site", "edge"))
                .map(word -> JobSpec.Stay.valueOf(word.toUpperCase(Locale.ROOT)))
                .orElse(null));
  }

  private static boolean waivesJournal(ApiRequest request) {
    return "false".equalsIgnoreCase(oneOf(request, "journal", "true", "false"));
  }

  private static int wholeNumber(ApiRequest request, String name, int unlessGiven) {
    String text = request.text(name);
    try {
      return text == null ? unlessGiven : Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(name + " must be a whole number, not '" + text + "'", e);
    }
  }

  private static @Nullable String oneOf(ApiRequest request, String name, String one, String other) {
    String text = request.text(name);
    if (text != null && !text.equalsIgnoreCase(one) && !text.equalsIgnoreCase(other)) {
      throw new IllegalArgumentException(
          "%s must be %s or %s, not '%s'".formatted(name, one, other, text));
    }
    return text;
  }

  /** A small body goes into the job, and a large one becomes its input. */
  private Future<JobSpec> withBody(ApiRequest request, JobSpec.Builder call) {
    HttpServerRequest http = request.context().request();
    int inline = Answer.inlineLimit(true, !waivesJournal(request));
    long declared =
        http.headers().contains(HttpHeaders.CONTENT_LENGTH) ? Upload.sizeOf(request.context()) : 0;
    if (declared > FunctionSpec.MAX_BODY_BYTES) {
      throw new EdgewiseException(
          413,
          "the payload is larger than the limit of " + new ByteSize(FunctionSpec.MAX_BODY_BYTES));
    }
    if (declared > inline) {
      // Checked first, so that a mistake is not found only after the upload.
      var unused = Refusals.ifMalformed(call::build);
      return Upload.store(request, content)
          .map(stored -> call.input(JobInput.uploaded(PAYLOAD, stored.sha256())).build());
    }
    Upload.sendContinue(request.context());
    Promise<Buffer> whole = Promise.promise();
    Buffer body = Buffer.buffer((int) declared);
    http.handler(
            piece -> {
              if (piece.length() <= inline - body.length()) {
                body.appendBuffer(piece);
              } else {
                whole.tryFail(
                    new EdgewiseException(
                        411,
                        "a payload of more than %s needs a Content-Length"
                            .formatted(new ByteSize(inline))));
              }
            })
        .exceptionHandler(
            broken -> whole.tryFail(new EdgewiseException(400, "the request was cut short")))
        .endHandler(end -> whole.tryComplete(body))
        .resume();
    return whole
        .future()
        .map(bytes -> Refusals.ifMalformed(() -> call.payload(bytes.getBytes()).build()));
  }

  private void answer(ApiRequest request, Queries.Found found) {
    Job job = found.job();
    Answer answer = found.answer();
    HttpServerResponse response =
        request.context().response().putHeader("Edgewise-Job-Id", job.id());
    if (job.node() != null) {
      response.putHeader("Edgewise-Node", job.node());
    }
    if (job.state() != JobState.SUCCEEDED || answer == null) {
      request.fail(failureOf(job));
      return;
    }
    // A browser must not run a function's answer with the rights of the node's own page.
    response
        .putHeader("Edgewise-Version", Integer.toString(answer.version()))
        .putHeader("Content-Security-Policy", "sandbox");
    String type = requireNonNullElse(answer.contentType(), "application/octet-stream");
    byte[] body = answer.body();
    if (body != null) {
      request.send(type, Buffer.buffer(body));
    } else {
      content
          .read(
              ContentRoutes.outputOf(job, Answer.OUTPUT),
              Download.whole(content, request.context(), type))
          .onFailure(request::fail);
    }
  }

  private static EdgewiseException failureOf(Job job) {
    String reason = job.reason() == null ? "" : ": " + job.reason();
    if (!job.state().isFinal()) {
      return new EdgewiseException(
          504,
          "the call %s is still %s at %s, and goes on%s"
              .formatted(job.id(), job.state().label(), job.home(), reason));
    }
    return new EdgewiseException(
        job.state() == JobState.TIMED_OUT ? 504 : 502,
        "the call %s ended as %s%s".formatted(job.id(), job.state().label(), reason));
  }
}
