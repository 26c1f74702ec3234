import dev.edgewise.api.JobContext;
import dev.edgewise.api.JobHandler;
import java.nio.file.Files;
import java.util.Locale;

/** A handler that uses all of its context. */
public final class Shout implements JobHandler {
  @Override
  public String name() {
    return "shout";
  }

  @Override
  public Object run(JobContext job) throws Exception {
    job.checkpoint();
    String loud = Files.readString(job.directory().resolve("in")).toUpperCase(Locale.ROOT);
    Files.writeString(job.directory().resolve("out"), loud + job.payload().path("end").asText());
    job.log("shouted");
    return job.jobId() + " " + job.attempt() + " " + job.node();
  }
}
