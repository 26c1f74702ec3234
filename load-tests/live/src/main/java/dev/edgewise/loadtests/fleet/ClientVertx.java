package dev.edgewise.loadtests.fleet;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;

/** The Vert.x instance from which a fleet is driven. */
public final class ClientVertx {
  private ClientVertx() {}

  public static Vertx create() {
    // Resolving class-path files would make a temporary directory, which kill -9 would leave.
    return Vertx.vertx(
        new VertxOptions()
            .setEventLoopPoolSize(1)
            .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
  }
}
