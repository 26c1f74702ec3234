import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.util.Map;

/** A program that makes every call of the client. It takes a node's URL and a job id. */
public final class Client {
  public static void main(String[] arguments) {
    Vertx vertx = Vertx.vertx();
    try {
      EdgewiseClient client =
          EdgewiseClient.connect(vertx, arguments[0], System.getenv("EDGEWISE_TOKEN")).await();
      call(client, arguments[1]);
      client.close().await();
    } finally {
      vertx.close();
    }
  }

  private static void call(EdgewiseClient client, String id) {
    JobInput input = JobInput.uploaded("in", client.upload(Path.of("in")).await());
    JobSpec.Builder shout = JobSpec.handler("shout").id(id).payload(Map.of("end", "!"));
    Job job = client.run(shout.input(input).output("out").build()).await();
    System.out.println("run: " + job.state() + " " + job.result());
    client.download(job, "out", Path.of(id)).await();

    JobSpec waiting = JobSpec.command("true").id(id + "-waiting").require("never", "met").build();
    System.out.println("submit: " + client.submit(waiting).await().state());
    System.out.println("get: " + client.get(waiting.id()).await().state());
    System.out.println("cancel: " + client.cancel(waiting.id()).await().state());
    System.out.println("awaitFinal: " + client.awaitFinal(waiting.id()).await().state());
    try {
      client.get("unknown").await();
    } catch (EdgewiseException refusal) {
      System.out.println("unknown: " + refusal.status());
    }
  }
}
