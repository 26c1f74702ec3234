package org.example.words;

import dev.edgewise.api.Job;
import dev.edgewise.verticle.EdgewiseVerticle;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.Message;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;

/** An application that runs a node on its own Vert.x, and submits a job over the event bus. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    Vertx vertx = Vertx.vertx();
    try {
      EdgewiseVerticle node = new EdgewiseVerticle().handler(new WordCount());
      JsonObject settings = JsonObject.of("name", "gate", "httpPort", 0, "slots", 2);
      vertx.deployVerticle(node, new DeploymentOptions().setConfig(settings)).await();

      JsonObject payload = JsonObject.of("lines", JsonArray.of("to be", "or not"));
      JsonObject json = JsonObject.of("handler", "word-count", "payload", payload);
      DeliveryOptions wait = new DeliveryOptions().addHeader("wait", "20s");
      Message<JsonObject> answer =
          vertx.eventBus().<JsonObject>request("edgewise.jobs.submit", json, wait).await();
      System.out.println(Job.fromJson(answer.body()).result()); // {"words":4}
    } finally {
      vertx.close().await();
    }
  }
}
