package dev.edgewise.verticle;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.edgewise.api.JobContext;
import dev.edgewise.api.JobHandler;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.awaitility.core.ThrowingRunnable;

/** What the tests of the verticle share. */
final class Deployments {
  static final String TOKEN = "test-token";
  static final String SUBMIT = "edgewise.jobs.submit";

  /** Threads that the JDK and libraries start once for the whole process, and the test's own. */
  static final Pattern OF_THE_PROCESS =
      Pattern.compile(
          "process reaper.*|ForkJoinPool.commonPool.*|CompletableFutureDelayScheduler"
              + "|(JNA )?Cleaner.*|awaitility.*|junit.*");

  static final class Shout implements JobHandler {
    @Override
    public String name() {
      return "shout";
    }

    @Override
    public Object run(JobContext job) {
      return job.payload().asText().toUpperCase(Locale.ROOT);
    }
  }

  private Deployments() {}

  static EdgewiseVerticle verticle() {
    return new EdgewiseVerticle().adminToken(TOKEN).handler(new Shout());
  }

  static JsonObject config(Path directory, String name) {
    return new JsonObject()
        .put("name", name)
        .put("dataDir", directory.resolve(name).toString())
        .put("slots", 2)
        .put("httpPort", 0)
        .put("clusterPort", 0);
  }

  static Future<String> deploy(Vertx vertx, EdgewiseVerticle verticle, JsonObject config) {
    return vertx.deployVerticle(verticle, new DeploymentOptions().setConfig(config));
  }

  /** Submits a job, and answers when it is final. */
  static <T> Future<T> run(Vertx vertx, T job) {
    return vertx
        .eventBus()
        .<T>request(SUBMIT, job, new DeliveryOptions().addHeader("wait", "25s"))
        .map(Message::body);
  }

  static JsonObject shout(String text) {
    return JsonObject.of("handler", "shout", "payload", text);
  }

  static ReplyException refusal(Future<?> request) {
    return catchThrowableOfType(ReplyException.class, request::await);
  }

  static JsonObject http(Vertx vertx, HttpMethod method, String url, String body) {
    HttpClientAgent client = vertx.createHttpClient();
    return client
        .request(
            new RequestOptions()
                .setMethod(method)
                .setAbsoluteURI(url)
                .putHeader("Authorization", "Bearer " + TOKEN))
        .compose(
            request ->
                (body == null ? request.send() : request.send(body))
                    .compose(HttpClientResponse::body))
        .eventually(() -> client.close())
        .await()
        .toJsonObject();
  }

  static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  static Set<Thread> threads() {
    return Thread.getAllStackTraces().keySet();
  }

  /** Waits for less than the minute after which idle pools would end by themselves. */
  static void awaitNoThreadsBut(Set<Thread> before, String allowed) {
    eventually(
        () ->
            assertThat(threads())
                .filteredOn(thread -> !before.contains(thread))
                .map(Thread::getName)
                .filteredOn(
                    name -> !OF_THE_PROCESS.matcher(name).matches() && !name.matches(allowed))
                .isEmpty());
  }

  static void eventually(ThrowingRunnable assertion) {
    await().atMost(25, SECONDS).pollInterval(Duration.ofMillis(20)).untilAsserted(assertion);
  }
}
