package dev.edgewise.api.internal;

import dev.edgewise.api.JobEvent;
import java.util.List;

/** Some events, perhaps none, and the cursor from which to ask for the next. */
public record EventPage(List<JobEvent> events, String cursor) {}
