package dev.edgewise.api.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/** A route's path with its query. */
public record Target(String text) {
  /** Returns a job's route, or with {@code rest} one below it. */
  public static Target job(String id, @Nullable String home, @Nullable String tenant, String rest) {
    return new Target("/v1/jobs/" + escape(id) + rest).with("home", home).with("tenant", tenant);
  }

  /** Returns the route of an object at a job's home, which spares the node reading the job. */
  public static Target object(String sha256, String home, String tenant) {
    return new Target("/v1/objects/" + escape(sha256)).with("home", home).with("tenant", tenant);
  }

  /** Adds a parameter, unless it has no value. */
  public Target with(String parameter, @Nullable Object value) {
    String separator = text.contains("?") ? "&" : "?";
    return value == null
        ? this
        : new Target(text + separator + parameter + "=" + escape(value.toString()));
  }

  public static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
