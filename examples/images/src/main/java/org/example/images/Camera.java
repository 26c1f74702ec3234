package org.example.images;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.imageio.ImageIO;

/** Sends a burst of made-up frames to be filtered, and saves the results. */
public final class Camera {
  private static final int FRAMES = 16;

  private Camera() {}

  /** Takes the model's URL, and a directory for the images. */
  public static void main(String[] arguments) throws IOException {
    Path directory = Path.of(arguments[1]);
    Vertx vertx = Vertx.vertx();
    try {
      EdgewiseClient client =
          EdgewiseClient.connect(
                  vertx, System.getenv("EDGEWISE_URL"), System.getenv("EDGEWISE_TOKEN"))
              .await();
      List<JobSpec> burst = new ArrayList<>();
      for (int frame = 0; frame < FRAMES; frame++) {
        Path file = directory.resolve("frame-" + frame + ".png");
        ImageIO.write(rings(frame), "png", file.toFile());
        burst.add(
            JobSpec.handler("filter")
                .id("frame-" + frame)
                .estimate(Duration.ofSeconds(1))
                .input(JobInput.uploaded("in.png", client.upload(file).await()))
                .input(JobInput.url("model.txt", arguments[0]))
                .output("out.png")
                .build());
      }
      for (Future<Job> running : burst.stream().map(client::run).toList()) {
        Job job = running.await();
        if (job.state() != JobState.SUCCEEDED) {
          throw new IOException(job.id() + " did not succeed: " + job.reason());
        }
        client.download(job, "out.png", directory.resolve(job.id() + "-edges.png")).await();
        System.out.println(job.id() + " ran on " + job.node());
      }
    } finally {
      vertx.close().await();
    }
  }

  private static BufferedImage rings(int frame) {
    BufferedImage image = new BufferedImage(1024, 768, BufferedImage.TYPE_BYTE_GRAY);
    for (int y = 0; y < image.getHeight(); y++) {
      for (int x = 0; x < image.getWidth(); x++) {
        image
            .getRaster()
            .setSample(x, y, 0, (int) Math.hypot(x - 60 * frame, y - 384) / 40 % 2 * 200);
      }
    }
    return image;
  }
}
