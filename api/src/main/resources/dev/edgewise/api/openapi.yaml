openapi: 3.1.0
info:
  title: Edgewise node
  version: "1"
  description: >-
    Every node serves this API and enforces this file. Durations are text such as 200ms, 1.5s or
    1h30m; sizes are text such as 512MiB. Later releases may add fields to answers.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security:
  - token: []
paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the node is ready for jobs
      security: []
      responses:
        "200":
          description: Ready.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: metrics
      summary: Metrics in Prometheus' text form
      responses:
        "200":
          description: The metrics.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/openapi.yaml:
    get:
      operationId: contract
      summary: This file
      responses:
        "200": {description: The OpenAPI file.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/jobs:
    post:
      operationId: submitJob
      summary: Submit a job
      description: >-
        The node becomes the job's home and answers once the job is on its disk. 409 means that the
        id is taken by other content. 429 means that the node is full, and comes with Retry-After.
      parameters:
        - name: wait
          in: query
          description: Hold the answer until the job is final, for this long and 5m at most.
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/JobSpec"}
      responses:
        "200": {$ref: "#/components/responses/Job", description: The same id and content came before.}
        "202": {$ref: "#/components/responses/Job", description: Accepted.}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listJobs
      summary: The jobs of all reachable homes, newest first
      parameters:
        - {name: state, in: query, schema: {$ref: "#/components/schemas/JobState"}}
        - $ref: "#/components/parameters/States"
        - $ref: "#/components/parameters/Tags"
        - $ref: "#/components/parameters/Since"
        - $ref: "#/components/parameters/Home"
        - $ref: "#/components/parameters/Tenant"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: One page. It holds fewer than `limit` jobs when they are large.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Page"
                  - properties: {items: {items: {$ref: "#/components/schemas/Job"}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: cancelJobs
      summary: Cancel the unfinished jobs of one tenant that match, at all reachable homes
      description: It needs one of states, tags and since. The answer counts the jobs that it has cancelled.
      parameters:
        - $ref: "#/components/parameters/States"
        - $ref: "#/components/parameters/Tags"
        - $ref: "#/components/parameters/Since"
        - $ref: "#/components/parameters/Home"
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200": {$ref: "#/components/responses/JobCounts"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/job-counts:
    get:
      operationId: countJobs
      summary: How many jobs of one tenant match, in each state
      parameters:
        - $ref: "#/components/parameters/States"
        - $ref: "#/components/parameters/Tags"
        - $ref: "#/components/parameters/Since"
        - $ref: "#/components/parameters/Home"
        - $ref: "#/components/parameters/Tenant"
        - name: wait
          in: query
          description: Hold the answer while any of them is unfinished, for this long and 30s at most.
          schema: {type: string}
      responses:
        "200": {$ref: "#/components/responses/JobCounts"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/reruns:
    post:
      operationId: rerunJobs
      summary: Run again one tenant's jobs that failed, and those that were cancelled as a result
      description: >-
        It needs ids, or one of states, tags and since. Without states it selects the jobs that are
        failed, timed-out or lost. Each becomes a new job at its home, and no job is repeated twice.
      parameters:
        - {name: ids, in: query, description: "Ids, with commas between them.", schema: {type: string}}
        - $ref: "#/components/parameters/States"
        - $ref: "#/components/parameters/Tags"
        - $ref: "#/components/parameters/Since"
        - $ref: "#/components/parameters/Home"
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200":
          description: The new jobs.
          content:
            application/json:
              schema:
                type: object
                required: [items, failures]
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required: [id, repeats, home]
                      properties: {id: {type: string}, repeats: {type: string}, home: {type: string}}
                  failures:
                    type: object
                    description: By home, why nothing was run again there.
                    additionalProperties: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /v1/pipelines:
    post:
      operationId: submitPipeline
      summary: Submit jobs that are accepted all together or not at all
      description: >-
        Each job gets the tag `pipeline`. Jobs that came before with the same content are repeats, and
        the others are added. A cycle is refused with 400.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Pipeline"}
      responses:
        "200": {$ref: "#/components/responses/Parts", description: Every job came before.}
        "202": {$ref: "#/components/responses/Parts", description: Accepted.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/resubmissions:
    post:
      operationId: resubmit
      summary: Send again, through any node, a job or a pipeline whose submission got no answer
      description: >-
        This node passes it to the node that it was first sent to, or to the one that has that node's
        jobs now, so it makes no second job. That node copies its uploads from this one. 503 means
        that neither is in reach yet. 410 means that the first node does not have it and is draining
        or gone, so that it can be submitted anew anywhere.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: It has either a job with an id, or a pipeline.
              required: [sentTo]
              additionalProperties: false
              properties:
                sentTo: {type: string, description: The name of the node that may have accepted it.}
                job: {$ref: "#/components/schemas/JobSpec"}
                pipeline: {$ref: "#/components/schemas/Pipeline"}
      responses:
        "200": {$ref: "#/components/responses/Parts", description: Every job came before.}
        "202": {$ref: "#/components/responses/Parts", description: Accepted.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/pipeline-plans:
    post:
      operationId: planPipeline
      summary: Check a pipeline, and say where each job would go if it were ready now
      description: Nothing is accepted, and the files need not have been uploaded.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Pipeline"}
      responses:
        "200":
          description: Its jobs, each after those that it needs.
          content:
            application/json:
              schema:
                type: object
                required: [steps]
                properties:
                  name: {type: string}
                  steps:
                    type: array
                    items:
                      type: object
                      required: [id, after]
                      properties:
                        id: {type: string}
                        after: {type: array, items: {type: string}}
                        tasks: {type: integer, description: "For an array, if that is known yet."}
                        node: {type: string}
                        reason: {type: string, description: Why no node could take it.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/events:
    get:
      operationId: streamEvents
      summary: The changes of jobs at all reachable homes, as Server-Sent Events
      description: >-
        Each has its cursor as `id`, its type as `event`, and a JobEvent as `data`. The header
        Last-Event-ID resumes it, and goes before `cursor`, which goes before `since`. A quiet stream
        gets a bare `id` at the start and every ten seconds.
      parameters:
        - {name: ids, in: query, description: "Only these jobs, such as fetch,detect.", schema: {type: string}}
        - $ref: "#/components/parameters/States"
        - $ref: "#/components/parameters/Tags"
        - $ref: "#/components/parameters/Since"
        - $ref: "#/components/parameters/Home"
        - $ref: "#/components/parameters/Tenant"
        - {name: cursor, in: query, description: That of the last event that was read., schema: {type: string}}
      responses:
        "200": {description: "A text/event-stream, which ends if the token is revoked."}
        default: {$ref: "#/components/responses/Problem"}
  /v1/events/next:
    post:
      operationId: nextEvents
      summary: The same events, a page at a time
      description: >-
        The bus address edgewise.jobs.events takes the same request. Events are never published to an
        address, since anyone on the bus could listen there and nothing would slow the sender.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                ids: {type: array, items: {type: string}}
                states: {type: array, items: {type: string}}
                tags: {$ref: "#/components/schemas/Strings"}
                home: {type: string}
                tenant: {type: string}
                since: {type: string, description: Where to begin without a cursor; now if absent.}
                cursor: {type: string, description: "That of the page before, or of one of its events."}
                wait: {type: string, description: "Hold the answer until there is an event, for this long and 20s at most."}
      responses:
        "200":
          description: One page, which may be empty.
          content:
            application/json:
              schema:
                type: object
                required: [events, cursor]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/JobEvent"}}
                  cursor: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /v1/batches:
    post:
      operationId: submitBatch
      summary: Split units of work into jobs that end together
      description: >-
        The parts are the jobs ID.0, ID.1 and so on. Sending it again keeps the first split, and adds
        any part that is missing. 503 means that no node can take a part now.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [job, units]
              properties:
                job: {$ref: "#/components/schemas/JobSpec"}
                units: {type: integer, minimum: 1, maximum: 1000000000000}
      responses:
        "200": {$ref: "#/components/responses/Parts", description: Every part came before.}
        "202": {$ref: "#/components/responses/Parts", description: Accepted.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/every-node:
    post:
      operationId: submitToEveryNode
      summary: Submit a copy of a job for each node that could run it
      description: >-
        The job needs an id. The copies are the jobs ID.NODE, with the tag every-node=ID. Sending it
        again adds any that is missing. `unreachable` names the members that may match and got none.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/JobSpec"}
      responses:
        "200": {$ref: "#/components/responses/Parts", description: Every copy came before.}
        "202": {$ref: "#/components/responses/Parts", description: Accepted.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/schedules:
    get:
      operationId: listSchedules
      summary: The schedules of all reachable homes
      parameters:
        - $ref: "#/components/parameters/Home"
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200":
          description: All of them in one page, by tenant and name.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Page"
                  - properties: {items: {items: {$ref: "#/components/schemas/Schedule"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/schedules/{name}:
    parameters:
      - $ref: "#/components/parameters/Name"
    put:
      operationId: addSchedule
      summary: Add a schedule of the token's tenant, with this node as its home
      description: 409 if a home in reach has other content under the name, or if this one is at a limit.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ScheduleSpec"}
      responses:
        "200": {$ref: "#/components/responses/Schedule", description: The same name and content came before.}
        "201": {$ref: "#/components/responses/Schedule", description: It is on the disk.}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: removeSchedule
      summary: Remove a schedule from its home. The jobs that it has submitted go on
      parameters:
        - $ref: "#/components/parameters/Home"
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200": {$ref: "#/components/responses/Schedule"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/jobs/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
      - $ref: "#/components/parameters/Home"
      - $ref: "#/components/parameters/Tenant"
    get:
      operationId: getJob
      summary: One job
      description: Any node answers, by asking the job's home; 503 names a home that is down.
      parameters:
        - name: wait
          in: query
          description: Hold the answer until the job is final, for this long and 5m at most.
          schema: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: cancelJob
      summary: Cancel a job
      description: A job that is already final stays as it is.
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/jobs/{id}/logs:
    get:
      operationId: getLogs
      summary: What the job's latest attempt wrote to standard output and standard error
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/Home"
        - $ref: "#/components/parameters/Tenant"
        - name: follow
          in: query
          description: Stream until the job is final, through any later attempts.
          schema: {type: boolean}
        - name: attempt
          in: query
          description: Only this attempt, in place of the latest and those after it.
          schema: {type: integer, minimum: 1, maximum: 1000}
      responses:
        "200":
          description: The bytes as written. A stream that cannot go on is broken off, not ended.
          headers:
            Edgewise-Attempt: {description: The attempt with which it begins., schema: {type: integer}}
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/jobs/{id}/explain:
    get:
      operationId: explainJob
      summary: The quotes behind the job's dispatch, and what it waits for
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/Home"
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200":
          description: The explanation.
          content: {application/json: {schema: {$ref: "#/components/schemas/Explanation"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/jobs/{id}/outputs/{name}:
    get:
      operationId: getOutput
      summary: One of the outputs that the job has produced
      description: Write a slash in the name as %2F. 409 while the job is not final.
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/Home"
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200": {$ref: "#/components/responses/Bytes"}
        "206": {$ref: "#/components/responses/Bytes"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/barrier:
    post:
      operationId: awaitBarrier
      summary: Wait until every worker of the gang has reached a step
      description: >-
        For a gang's workers, with EDGEWISE_BARRIER_TOKEN. Asking again is safe. 409 if the workers
        disagree on the step, or one has ended.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [step]
              additionalProperties: false
              properties:
                step: {type: integer, minimum: 0, description: It rises from one barrier to the next.}
                value: {description: Handed to every worker. A step's values may have 1 MiB together.}
      responses:
        "200":
          description: All have arrived.
          content:
            application/json:
              schema:
                type: object
                required: [step, values]
                properties:
                  step: {type: integer}
                  values: {type: array, description: By rank.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/objects:
    post:
      operationId: uploadObject
      summary: Store the body at this node, for the inputs of jobs that are submitted here
      description: It needs a Content-Length. 413 if it can never fit, and 429 if it cannot now.
      responses:
        "201":
          description: It is on the disk.
          content:
            application/json:
              schema:
                type: object
                required: [sha256, size]
                properties:
                  sha256: {type: string}
                  size: {type: integer}
        default: {$ref: "#/components/responses/Problem"}
  /v1/objects/{sha256}:
    parameters:
      - {name: sha256, in: path, required: true, schema: {type: string}}
      - $ref: "#/components/parameters/Tenant"
    get:
      operationId: getObject
      summary: An upload or an output that this node stores
      parameters:
        - {name: home, in: query, description: Reads it from that node instead., schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Bytes"}
        "206": {$ref: "#/components/responses/Bytes"}
        default: {$ref: "#/components/responses/Problem"}
    head:
      operationId: checkObject
      summary: Whether this node stores it. Asking keeps it for ten minutes at least
      responses:
        "200": {description: It does.}
        default: {description: It does not.}
  /v1/cache:
    get:
      operationId: readThrough
      summary: Read a URL through the cache
      description: >-
        403 unless it is under one of the node's cache.origins, or if it needs credentials that the
        tenant lacks here; 404 or 502 for the origin's failure.
        Cache-Control no-cache forces a revalidation.
        It takes one Range, If-Range and If-None-Match, and passes no header to the origin. A checksum
        is verified only on a whole read. A read is broken off if that fails or the object changes.
      parameters:
        - {name: url, in: query, required: true, schema: {type: string}}
        - name: sha256
          in: query
          description: Its checksum, with which a cached copy is never revalidated.
          schema: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Bytes"}
        "206": {$ref: "#/components/responses/Bytes"}
        default: {$ref: "#/components/responses/Problem"}
    head:
      operationId: checkThrough
      summary: The headers of such a read, which include its length if the origin gives one
      parameters:
        - {name: url, in: query, required: true, schema: {type: string}}
        - {name: sha256, in: query, schema: {type: string}}
      responses:
        "200": {description: It can be read.}
        default: {description: It cannot.}
  /v1/nodes:
    get:
      operationId: listNodes
      summary: The nodes that this one knows, by name
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Page"
                  - properties: {items: {items: {$ref: "#/components/schemas/Node"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/node:
    get:
      operationId: getNode
      summary: This node
      responses:
        "200": {$ref: "#/components/responses/Node"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/node/policy:
    put:
      operationId: setPolicy
      summary: Change this node's scheduling policy until it restarts (admin)
      description: For comparing policies on one fleet. 409 unless the node's slots are empty.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [policy]
              additionalProperties: false
              properties:
                policy:
                  type: string
                  enum: [ondisc, earliest-finish, least-loaded, nearest, round-robin, ondisc-plus, own-finish]
      responses:
        "200": {$ref: "#/components/responses/Node"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/instance:
    get:
      operationId: exportInstance
      summary: The latest jobs that ran to their end, as an instance for `edgewise replay jobs`
      parameters:
        - name: limit
          in: query
          description: How many jobs; 2000 if absent.
          schema: {type: integer, minimum: 1, maximum: 20000}
      responses:
        "200":
          description: Replay's JSON format, with a server for each node, and `tick`, `assumes`, `observedCost` and `live`.
          content: {application/json: {schema: {type: object}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/activity:
    get:
      operationId: getActivity
      summary: What each reachable node has been doing lately
      parameters:
        - name: seconds
          in: query
          description: How far back the tracks go; 60 if absent.
          schema: {type: integer, minimum: 1, maximum: 3600}
      responses:
        "200":
          description: Counts and curves start when their node does.
          content:
            application/json:
              schema:
                type: object
                required: [node, items, unreachable]
                properties:
                  node: {type: string, description: The node that answers.}
                  coordinator: {type: string, description: Absent outside a fleet.}
                  role: {type: string, description: That of the token that asks.}
                  tenant: {type: string, description: That of the token that asks.}
                  unreachable: {type: array, items: {type: string}}
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        node: {type: string}
                        tracks:
                          type: array
                          description: >-
                            The latest attempts. Each has id, tenant, home, attempt, slot, weight, state, ranMs,
                            pauses and turns. A turn has fromMsAgo and toMsAgo, and pauses lie between turns,
                            and also within the first if that is merged.
                        cutShort: {type: boolean, description: Whether older tracks are left out.}
                        attemptsEnded: {type: integer}
                        unfinishedJobs: {type: integer, description: Those whose home it is.}
                        tasksToCome: {type: integer, description: The tasks of its running arrays that are not jobs yet.}
                        busySlots: {type: integer}
                        links: {type: array, description: "For each site: site, up, roundTrip and age."}
                        cache: {type: object, description: "servedBytes by service, and storedBytes."}
                        curves: {type: object, description: "By name, points of samples and value."}
                        tenants: {type: array, description: "Each with jobs in its queue: name, share and slotsWanted."}
        default: {$ref: "#/components/responses/Problem"}
  /v1/ratio:
    get:
      operationId: getRatio
      summary: The cost of the latest 200 jobs that succeeded, over a certified lower bound
      description: An answer is reused for ten seconds. It rests on the assumptions of /v1/instance.
      responses:
        "200":
          description: Costs are weighted milliseconds.
          content:
            application/json:
              schema:
                type: object
                required: [jobs, cost, lowerBound, unreachable]
                properties:
                  jobs: {type: integer}
                  cost: {type: integer}
                  lowerBound: {type: integer}
                  ratio: {type: number, description: Absent if there are no jobs.}
                  split: {$ref: "#/components/schemas/CostSplit"}
                  tenants: {type: object, additionalProperties: {$ref: "#/components/schemas/CostSplit"}}
                  unreachable: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cells:
    get:
      operationId: getCells
      summary: The tenants' cells and their use
      description: Any node of a fleet answers, by asking the coordinator.
      responses:
        "200":
          description: One item for each tenant that the token may see.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items:
                    type: array
                    description: >-
                      Each has tenant, cells (a count by type), and counts of devices: devices (owned),
                      guaranteed (in use), unhealthy and opportunistic (borrowed).
        default: {$ref: "#/components/responses/Problem"}
  /v1/nodes/{name}/drain:
    post:
      operationId: drainNode
      summary: Let a node finish its work and hand its jobs to another (admin)
      description: Repeat the request to follow it. 409 if no other node is up.
      parameters:
        - $ref: "#/components/parameters/Name"
      responses:
        "200":
          description: How far the drain is. Once `done`, the node can be stopped for good.
          content:
            application/json:
              schema:
                type: object
                required: [node, done, unfinishedJobs, attempts, handedOver, heir]
                properties:
                  node: {type: string}
                  done: {type: boolean}
                  unfinishedJobs: {type: integer, description: Jobs whose home it still is.}
                  attempts: {type: integer, description: Attempts still in its slots.}
                  handedOver: {type: integer}
                  heir: {type: string, description: The node that takes its jobs.}
                  obstacle: {type: string, description: Why the last hand-over failed.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/nodes/{name}/drain-for-restart:
    post:
      operationId: drainNodeForRestart
      summary: Let a node finish its work and keep its jobs, so that it can be restarted (admin)
      description: Repeat the request to follow it. 409 if the node is draining for good, or runs an older release.
      parameters:
        - $ref: "#/components/parameters/Name"
      responses:
        "200":
          description: How far the drain is. Once `done`, the node can be stopped. It serves again at its next start.
          content:
            application/json:
              schema:
                type: object
                required: [node, done, attempts]
                properties:
                  node: {type: string}
                  done: {type: boolean}
                  attempts: {type: integer, description: Attempts still in its slots.}
                  obstacle: {type: string, description: What it waits for once its slots are empty.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/nodes/{name}/takeover:
    post:
      operationId: takeOverNode
      summary: Have a dead node's standby take over its jobs (admin)
      description: >-
        Homes whose standby it was also stop waiting for it. 409 if the node is up, and 404 if no node
        holds a copy of its jobs.
      parameters:
        - $ref: "#/components/parameters/Name"
      responses:
        "200":
          description: The jobs have their new home.
          content:
            application/json:
              schema:
                type: object
                required: [node, resumed, unreachable, risks]
                properties:
                  node: {type: string}
                  successor: {type: string, description: Absent if no copy of its jobs was found.}
                  resumed: {type: array, items: {type: string}, description: The homes that were waiting for it as their standby.}
                  unreachable: {type: array, items: {type: string}, description: The other nodes that did not answer.}
                  risks: {type: array, items: {type: string}, description: Empty if a majority agreed.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/spend:
    get:
      operationId: getSpend
      summary: What cloud tiers have cost, and their state
      description: Any node of a fleet answers, by asking the coordinator.
      parameters:
        - $ref: "#/components/parameters/Tenant"
        - name: days
          in: query
          description: How many days, in UTC, up to today; 1 if absent.
          schema: {type: integer, minimum: 1, maximum: 400}
      responses:
        "200":
          description: Money is in the unit of the configured prices.
          content:
            application/json:
              schema:
                type: object
                required: [charges, budgets, machines, tiers]
                properties:
                  charges: {type: array, description: "Each has day, tier, tenant and cost."}
                  budgets: {type: array, description: "Each has tenant, daily and leftToday."}
                  machines: {type: array, description: "Each has name, tier, type, tenant, state, paidUntil, and prepaid, which is charged for time still to come."}
                  tiers: {type: array, description: "Each has name, machines, cap, types and any trouble."}
                  commonBudget: {type: number, description: The daily budget of each tenant that has none of its own.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/consolidation/samples:
    post:
      operationId: reportHost
      summary: Report every VM on one host, with its utilisation (admin)
      description: Any node of a fleet passes it to the coordinator. 409 if it is out of order.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [host, vms]
              properties:
                host: {type: string}
                at: {description: "When the VMs were listed, like 2026-01-31T12:00:00Z; now if absent."}
                vms:
                  type: array
                  description: >-
                    Each has name, cpus and utilisation (a share of its CPUs), and may have memory
                    (like 4GiB) and pinned.
      responses:
        "200":
          description: A VM whose reading was refused still counts as being on the host.
          content:
            application/json:
              schema:
                type: object
                required: [accepted, refused]
                properties:
                  accepted: {type: integer}
                  refused: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/consolidation/plan:
    get:
      operationId: planConsolidation
      summary: The moves that MadVM would make now
      responses:
        "200":
          description: Usage is what the next slot is expected to take.
          content:
            application/json:
              schema:
                type: object
                required: [steps, before, after, savedWatts, notes]
                properties:
                  steps: {type: array, description: "Each has action (wake, migrate or sleep) and host; a migration also vm and from."}
                  before: {type: object, description: "Has watts, shortage and awake."}
                  after: {type: object, description: "Has watts, shortage and awake."}
                  savedWatts: {type: number}
                  notes: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/consolidation/runs:
    post:
      operationId: startConsolidation
      summary: Start carrying out a fresh plan with the coordinator's commands (admin)
      description: 409 while another run is under way.
      responses:
        "200": {$ref: "#/components/responses/ConsolidationRun"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/consolidation/runs/{id}:
    get:
      operationId: getConsolidationRun
      summary: One of the last ten runs since the coordinator started (admin)
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200": {$ref: "#/components/responses/ConsolidationRun"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/tokens:
    get:
      operationId: listTokens
      summary: The issued tokens, without their secrets (admin)
      responses:
        "200": {$ref: "#/components/responses/Tokens"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createToken
      summary: Issue a token (admin; in a fleet, at the coordinator)
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [role]
              additionalProperties: false
              properties:
                role: {$ref: "#/components/schemas/Role"}
                tenant: {type: string, description: "`default` if absent."}
                note: {type: string, maxLength: 200}
      responses:
        "201":
          description: The token, shown this once.
          content:
            application/json:
              schema:
                type: object
                required: [token, info]
                properties:
                  token: {type: string}
                  info: {$ref: "#/components/schemas/Token"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/tokens/{id}:
    delete:
      operationId: revokeToken
      summary: Revoke a token (admin; in a fleet, at the coordinator)
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200": {$ref: "#/components/responses/Tokens"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/secrets:
    get:
      operationId: listSecrets
      summary: The names of secrets. No route gives a value
      parameters:
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200":
          description: By tenant and name.
          content:
            application/json:
              schema:
                type: object
                required: [items, unreachable]
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required: [tenant, name, putAt, node]
                      properties:
                        tenant: {type: string}
                        name: {type: string}
                        putAt: {type: string, format: date-time}
                        node: {type: string, description: The node that keeps its value.}
                  unreachable: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/secrets/{name}:
    parameters:
      - $ref: "#/components/parameters/Name"
      - $ref: "#/components/parameters/Tenant"
    put:
      operationId: putSecret
      summary: Set a secret to the body, byte for byte
      description: >-
        The body is not JSON, but up to 32 KiB of UTF-8 text without a NUL. 409 if there are too many
        secrets.
      responses:
        "200": {$ref: "#/components/responses/SecretChanged"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: removeSecret
      summary: Remove a secret from every node
      responses:
        "200": {$ref: "#/components/responses/SecretChanged"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/functions:
    get:
      operationId: listFunctions
      summary: Functions, with their instances on every node in reach
      parameters:
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200":
          description: By tenant and name.
          content:
            application/json:
              schema:
                type: object
                required: [items, unreachable]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Function"}}
                  unreachable: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/functions/{name}:
    parameters:
      - $ref: "#/components/parameters/Name"
    get:
      operationId: getFunction
      summary: One function, with the latest output of its instances
      parameters:
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200":
          description: The function.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Function"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: deployFunction
      summary: Deploy a new version of a function of the token's tenant
      description: >-
        The answer waits until an instance has been tried at each site in reach. If none starts, it
        is 422 with that instance's output, and nothing changes.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/FunctionSpec"}
      responses:
        "200":
          description: The version is in force.
          content:
            application/json:
              schema:
                type: object
                required: [tenant, name, version, startedOn, faults, unreachable]
                properties:
                  tenant: {type: string}
                  name: {type: string}
                  version: {type: integer}
                  startedOn: {type: array, items: {type: string}, description: Empty if no node could try it.}
                  faults: {type: array, items: {$ref: "#/components/schemas/FunctionFault"}}
                  unreachable: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: removeFunction
      summary: Remove a function from every node. Calls that have started finish
      parameters:
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200":
          description: It is removed.
          content:
            application/json:
              schema:
                type: object
                required: [tenant, name, unreachable]
                properties:
                  tenant: {type: string}
                  name: {type: string}
                  unreachable: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/functions/{name}/call:
    parameters:
      - $ref: "#/components/parameters/Name"
    post:
      operationId: callFunction
      summary: Call a function with the body's bytes and type, and answer with the function's
      description: >-
        The body and the answer may each have 16 MiB. The call is a job, whose id is in the header
        Edgewise-Job-Id. 502 if it failed, and 504 if it timed out, was dropped or is not final yet.
        Edgewise-Node and Edgewise-Version say which node and version answered.
      parameters:
        - {name: id, in: query, description: Makes sending it again safe., schema: {type: string}}
        - name: sentTo
          in: query
          description: The node that may have accepted a call of this id. It is passed on as by /v1/resubmissions.
          schema: {type: string}
        - {name: weight, in: query, schema: {type: integer}}
        - {name: retries, in: query, schema: {type: integer}}
        - {name: timeout, in: query, schema: {type: string}}
        - {name: deadline, in: query, schema: {type: string}}
        - {name: journal, in: query, schema: {type: boolean}}
        - {name: stay, in: query, schema: {type: string, enum: [site, edge]}}
        - name: wait
          in: query
          description: How long the answer is held; 5m if absent, and 30m at most.
          schema: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Bytes"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/audit:
    get:
      operationId: listAudit
      summary: Who did what at all reachable nodes, newest first
      parameters:
        - $ref: "#/components/parameters/Tenant"
        - name: action
          in: query
          description: One action, such as job.cancel, or the word before the dot for its group.
          schema: {type: string}
        - $ref: "#/components/parameters/Since"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: One page. In a large fleet it holds fewer than `limit` entries.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Page"
                  - properties: {items: {items: {$ref: "#/components/schemas/AuditEntry"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/models:
    get:
      operationId: listModels
      summary: What this node has learned, without the states
      responses:
        "200":
          description: The models, by name.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Model"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/models/{name}:
    parameters:
      - $ref: "#/components/parameters/Name"
    get:
      operationId: getModel
      summary: One learned model, with its state
      responses:
        "200": {$ref: "#/components/responses/Model"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: resetModel
      summary: Make a model forget what it has learned (admin)
      responses:
        "200": {$ref: "#/components/responses/Model"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/fleet:
    get:
      operationId: getFleet
      summary: The site directory, as this node last saw it
      responses:
        "200": {$ref: "#/components/responses/Fleet"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/fleet/invitations:
    post:
      operationId: invite
      summary: Make an invitation that one node can use (admin, at the coordinator)
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                site: {type: string, description: "If absent, the node names its own."}
                validFor: {type: string, description: "1h if absent, and 30d at most."}
                standby: {type: boolean, description: "Invites a standby for the coordinator, which gets the fleet's key."}
      responses:
        "201":
          description: The invitation, shown this once.
          content:
            application/json:
              schema:
                type: object
                required: [invitation, expiresAt]
                properties:
                  invitation: {type: string}
                  expiresAt: {type: string, format: date-time}
        default: {$ref: "#/components/responses/Problem"}
  /v1/fleet/nodes/{name}:
    delete:
      operationId: revokeNode
      summary: Revoke a node (admin, at the coordinator)
      parameters:
        - $ref: "#/components/parameters/Name"
      responses:
        "200": {$ref: "#/components/responses/Fleet"}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
    Name: {name: name, in: path, required: true, schema: {type: string}}
    Home:
      name: home
      in: query
      description: Only jobs of this home. One job is found also if that home has handed it on.
      schema: {type: string}
    Tenant:
      name: tenant
      in: query
      description: For an admin token, whose jobs, schedules, secrets, functions or audit entries. Without it an admin's list shows every tenant's.
      schema: {type: string}
    States: {name: states, in: query, description: "Any of these, such as failed,lost.", schema: {type: string}}
    Tags: {name: tags, in: query, description: "All of these, such as run=7,step=merge.", schema: {type: string}}
    Since:
      name: since
      in: query
      description: A span such as 2h, a day in UTC such as 2026-01-31, or a time such as 2026-01-31T12:00:00Z.
      schema: {type: string}
    Limit:
      name: limit
      in: query
      description: The most items on a page; 100 if absent.
      schema: {type: integer, minimum: 1, maximum: 1000}
    Cursor:
      name: cursor
      in: query
      description: The `next` of the page before.
      schema: {type: string}
  responses:
    ConsolidationRun:
      description: How far the run has come.
      content:
        application/json:
          schema:
            type: object
            required: [id, done, rounds]
            properties:
              id: {type: string}
              done: {type: boolean}
              rounds: {type: array, description: "Each has a plan and outcomes. An outcome has its step and any failure."}
              stopped: {type: string, description: Why it gave up.}
    Model:
      description: The model.
      content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}
    Parts:
      description: A batch's jobs in the order of their ranges, or a job's copies in the order of their nodes.
      content: {application/json: {schema: {$ref: "#/components/schemas/Page"}}}
    Bytes:
      description: The content, or the one Range that was asked for. A failure part-way breaks it off.
    Job:
      description: The job.
      content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
    Node:
      description: The node.
      content: {application/json: {schema: {$ref: "#/components/schemas/Node"}}}
    Schedule:
      description: The schedule.
      content: {application/json: {schema: {$ref: "#/components/schemas/Schedule"}}}
    JobCounts:
      description: Numbers of jobs by state, and the homes that are left out.
      content:
        application/json:
          schema:
            type: object
            required: [counts, unreachable]
            properties:
              counts: {type: object, additionalProperties: {type: integer}}
              since: {type: string, format: date-time, description: The time that a span came to.}
              unreachable: {type: array, items: {type: string}}
    SecretChanged:
      description: The change is on this node's disk, and every node in reach knows of it.
      content:
        application/json:
          schema:
            type: object
            required: [tenant, name, unreachable]
            properties:
              tenant: {type: string}
              name: {type: string}
              unreachable: {type: array, items: {type: string}, description: They learn of it when they are back.}
    Tokens:
      description: The tokens that are valid now.
      content:
        application/json:
          schema:
            type: object
            required: [items]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Token"}}
    Fleet:
      description: The fleet's members.
      content:
        application/json:
          schema:
            type: object
            required: [coordinator, nodes]
            properties:
              coordinator: {type: string}
              nodes:
                type: array
                items:
                  type: object
                  required: [name, site, certificateExpiresAt]
                  properties:
                    name: {type: string}
                    site: {type: string}
                    address: {type: string, description: Absent if it only dials out.}
                    certificateExpiresAt: {type: string, format: date-time}
                    standby: {type: boolean, description: "True if it can take over from the coordinator, and otherwise absent."}
    Problem:
      description: A refusal; `detail` says why.
      content:
        application/problem+json:
          schema:
            type: object
            required: [title, status, detail]
            properties:
              title: {type: string}
              status: {type: integer}
              detail: {type: string}
  schemas:
    CostSplit:
      type: object
      description: Parts that add up to a cost. The first three are measured in a replay with exact sizes.
      properties:
        running: {type: integer}
        queueing: {type: integer}
        transfer: {type: integer}
        misjudgedSize: {type: integer, description: "The replay with the jobs' estimates, less that with exact sizes."}
        overhead: {type: integer, description: "The observed cost, less the replay with the jobs' estimates."}
    Strings:
      type: [object, "null"]
      additionalProperties: {type: [string, number, boolean]}
    JobSpec:
      type: object
      description: One of `command`, `handler` and `function` is required. A null counts as an absent field.
      additionalProperties: false
      properties:
        id:
          type: [string, integer, "null"]
          description: Unique per tenant and home. Give one, and resending is safe.
          pattern: '^\w[\w.:@+=-]{0,127}$'
        command:
          type: [array, "null"]
          description: The program and its arguments, run without a shell.
          items: {type: [string, number, boolean]}
        handler: {type: [string, "null"], minLength: 1, maxLength: 128}
        payload: {description: The input of the handler or the function.}
        env: {$ref: "#/components/schemas/Strings"}
        weight:
          type: [integer, "null"]
          description: How much each second of its response time counts; 1 if absent.
          minimum: 1
          maximum: 10000
        estimate:
          type: [string, "null"]
          description: Run time on a node of speed 1; learned if absent.
        timeout:
          type: [string, "null"]
          description: The longest an attempt may run, not counting time queued or paused.
        retries:
          type: [integer, "null"]
          description: Further starts after a failed, timed-out or lost attempt; 0 if absent.
          minimum: 0
          maximum: 100
        requires: {$ref: "#/components/schemas/Strings"}
        memory: {type: [string, "null"], description: What it holds while running or paused.}
        kind:
          type: [string, "null"]
          description: Groups jobs whose run times are alike.
          minLength: 1
          maxLength: 128
        inputs: {$ref: "#/components/schemas/Inputs"}
        outputs:
          type: [array, "null"]
          description: The files, directories and patterns there whose files its home keeps.
          maxItems: 256
          items: {type: string}
        cpus:
          type: [integer, "null"]
          description: Slots of one node that it holds, or each of its workers does; 1 if absent.
          minimum: 1
          maximum: 1024
        preemptible:
          type: [boolean, "null"]
          description: If false, it is never paused once it has started.
        image:
          type: [string, "null"]
          description: The OCI image in which the command runs.
        secrets: {$ref: "#/components/schemas/Strings"}
        workers:
          type: [integer, "null"]
          description: Makes it a gang of this many copies of the command.
          minimum: 1
          maximum: 1024
        gpus:
          type: [integer, "null"]
          description: GPUs of one node that it holds, or each of its workers does.
          minimum: 1
          maximum: 64
        priority:
          type: [integer, "null"]
          description: Ranks a gang within its tenant's cells; -1 borrows idle devices instead.
          minimum: -1
          maximum: 1000
        stay:
          description: Keeps it in its home's site, or out of every cloud tier.
          enum: [site, edge, null]
        tune:
          type: [object, "null"]
          description: Runs it in a tier, on a machine type that is chosen from its kind's earlier runs.
          required: [tier, deadline]
          additionalProperties: false
          properties:
            tier: {type: string}
            deadline: {type: string, description: The longest that a run should take.}
        function:
          type: [string, "null"]
          description: Makes it a call of that function. Its one input, if it has one, is sent in place of a payload.
        contentType:
          type: [string, "null"]
          description: Makes a call's payload bytes of this media type, in base64.
        deadline:
          type: [string, "null"]
          description: How long after its submission a call may still start.
        journal:
          type: [boolean, "null"]
          description: If false, a call is kept in memory only, and is promised nothing across a crash.
        after:
          type: [array, "null"]
          description: The ids of jobs at the same home that must succeed first. It is cancelled if one does not.
          maxItems: 10000
          items: {type: [string, integer]}
        tags: {$ref: "#/components/schemas/Strings"}
        array:
          type: [string, integer, "null"]
          description: "Makes it an array with a task for each index, such as 0-99, 1,4,7 or 0-99:10."
        parallel:
          type: [integer, "null"]
          description: The most tasks of an array that may run at once.
          minimum: 1
        copies:
          type: [integer, "null"]
          description: >-
            The least number of nodes that must hold it before it is acknowledged. An answer has here how
            many do.
          minimum: 1
          maximum: 2
    Pipeline:
      type: object
      required: [jobs]
      additionalProperties: false
      properties:
        name: {type: [string, "null"], description: Without it the jobs get no tag., pattern: '^\w[\w.-]{0,63}$'}
        jobs:
          type: array
          description: Each needs an id. They may come in any order.
          minItems: 1
          maxItems: 1000
          items: {$ref: "#/components/schemas/JobSpec"}
    Inputs:
      type: [array, "null"]
      description: Files that are in its working directory when it starts. At most 256 are URLs or jobs' outputs.
      maxItems: 10000
      items:
        type: [object, string]
        description: Text stands for a url.
        additionalProperties: false
        properties:
          name: {type: [string, "null"], description: "If absent, the end of the URL's path."}
          url: {type: [string, "null"], description: "If absent, it is an uploaded object."}
          sha256: {type: [string, "null"]}
          executable: {type: [boolean, "null"]}
          job: {type: [string, integer, "null"], description: "A job at the same home, which must succeed first. Answers then give a sha256 of zeros."}
          output: {type: [string, "null"], description: "A file, directory or pattern among that job's outputs, and the name if none is given."}
          mode: {type: [string, integer, "null"], description: "Its permissions in octal, such as 600."}
          each: {type: [boolean, "null"], description: Makes the job an array with a task for each file that this input stands for.}
    FunctionSpec:
      type: object
      description: The fields that a job also has describe one instance. A null counts as an absent field.
      required: [command]
      additionalProperties: false
      properties:
        command:
          type: array
          description: Starts an HTTP server on 127.0.0.1:$PORT, or on the Unix socket $EDGEWISE_SOCKET.
          items: {type: [string, number, boolean]}
        inputs: {$ref: "#/components/schemas/Inputs"}
        env: {$ref: "#/components/schemas/Strings"}
        image: {type: [string, "null"]}
        secrets: {$ref: "#/components/schemas/Strings"}
        requires: {$ref: "#/components/schemas/Strings"}
        cpus: {type: [integer, "null"], description: Slots that each call holds; 1 if absent.}
        gpus: {type: [integer, "null"]}
        memory: {type: [string, "null"]}
        timeout: {type: [string, "null"], description: The longest that a call may run; 1m if absent.}
        startTimeout: {type: [string, "null"], description: The longest that an instance may take to listen; 2m if absent.}
        idleTimeout: {type: [string, "null"], description: How long an instance above the minimum stays without a call; 1h if absent.}
        minInstances: {type: [integer, "null"], description: How many each site keeps warm; 0 if absent.}
    Function:
      type: object
      description: The fields of FunctionSpec, and these.
      required: [tenant, name, version, deployedAt, instances, faults]
      properties:
        tenant: {type: string}
        name: {type: string}
        version: {type: integer}
        deployedAt: {type: string, format: date-time}
        startTime: {type: string, description: How long an instance took to start when it was deployed.}
        instances:
          type: array
          items:
            type: object
            required: [node, version, state, calls, memory]
            properties:
              node: {type: string}
              version: {type: integer}
              state: {type: string, description: "starting, idle, busy or stopping."}
              calls: {type: integer}
              memory: {type: string}
              output: {type: string}
        faults: {type: array, items: {$ref: "#/components/schemas/FunctionFault"}}
    FunctionFault:
      type: object
      description: What last went wrong on a node.
      required: [node, version, reason]
      properties:
        node: {type: string}
        version: {type: integer}
        reason: {type: string}
        output: {type: string}
    Role: {type: string, enum: [read, submit, admin]}
    Token:
      type: object
      required: [id, role, tenant, createdAt]
      properties:
        id: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        tenant: {type: string}
        note: {type: string}
        createdAt: {type: string, format: date-time}
    JobEvent:
      type: object
      required: [type, cursor, at, home]
      properties:
        type: {type: string, description: "job, missed, unreachable or reachable. Later releases may add others."}
        cursor: {type: string, description: Resumes right after this event.}
        at: {type: string, format: date-time, description: "When it happened; for missed, the end of the gap."}
        home: {type: string}
        job:
          type: object
          description: How the job stood after the change.
          required: [id, tenant, state, attempt, tags]
          properties:
            id: {type: string}
            tenant: {type: string}
            state: {$ref: "#/components/schemas/JobState"}
            node: {type: string}
            attempt: {type: integer}
            exitCode: {type: integer}
            reason: {type: string}
            tags: {$ref: "#/components/schemas/Strings"}
        since: {type: string, format: date-time, description: "For missed, the beginning of the gap."}
        detail: {type: string, description: "Why, for missed and unreachable."}
    ScheduleSpec:
      type: object
      required: [cron, job]
      additionalProperties: false
      properties:
        cron: {type: string, description: "Five fields such as `30 2 * * MON-FRI`, or @hourly, @daily, @weekly, @monthly or @yearly."}
        zone: {type: string, description: Such as Europe/Berlin; UTC if absent.}
        job: {$ref: "#/components/schemas/JobSpec"}
        overlap: {type: string, enum: [skip, allow, replace], description: What a time does while the job before it is unfinished; skip if absent.}
        missed: {type: string, enum: [run, skip], description: Whether the latest missed time runs late; run if absent.}
        everyNode: {type: boolean, description: Each time makes a job for each node that could run it.}
    Schedule:
      type: object
      required: [name, tenant, home, spec, addedAt, outcome]
      properties:
        name: {type: string}
        tenant: {type: string}
        home: {type: string}
        spec: {$ref: "#/components/schemas/ScheduleSpec"}
        addedAt: {type: string, format: date-time}
        next: {type: string, format: date-time, description: Absent while it cannot fire.}
        last: {type: string, format: date-time, description: The latest time for which it has submitted a job.}
        outcome: {type: object, additionalProperties: {type: integer}, description: "Its latest job, or that of each node, counted by state or as `unknown`."}
        note: {type: string, description: What went wrong with its latest time.}
    AuditEntry:
      type: object
      required: [id, at, node, by, action, target]
      properties:
        id: {type: string}
        at: {type: string, format: date-time}
        node: {type: string, description: "The node that took the request, by whose clock it is timed."}
        by:
          type: object
          required: [token, role, tenant, via]
          properties:
            token: {type: string, description: "The token's id, `node` for that node's own admin token, or `none` for a sender inside its process."}
            note: {type: string}
            role: {$ref: "#/components/schemas/Role"}
            tenant: {type: string}
            via: {type: string, description: "http, bridge, bus, process for the event bus of an application that runs the node, or schedule for a job of a schedule that the token added."}
            address: {type: string, description: "The client's. Absent for bus and process."}
        action: {type: string, description: "Such as job.submit. Later releases may add others."}
        tenant: {type: string, description: "Whose job, secret, function or token it was. Absent for what concerns the fleet."}
        target: {type: string, description: "What was acted on, such as a job's id or a secret's name."}
        detail: {type: string, description: More words for people.}
    JobState:
      type: string
      enum: [queued, running, paused, succeeded, failed, cancelled, timed-out, lost]
    Job:
      type: object
      description: The fields of JobSpec, and these.
      required: [id, tenant, home, state, attempt, submittedAt]
      properties:
        id: {type: string}
        tenant: {type: string}
        home: {type: string}
        state: {$ref: "#/components/schemas/JobState"}
        node: {type: string}
        slot: {type: integer}
        attempt: {type: integer}
        exitCode: {type: integer}
        result: {description: "What the handler returned, or the function answered: JSON, else text, else base64."}
        reason: {type: string, description: "Why it waits for a node, or did not succeed."}
        submittedAt: {type: string, format: date-time}
        startedAt: {type: string, format: date-time}
        finishedAt: {type: string, format: date-time}
        runTime: {type: string}
        preemptions: {type: integer}
        cpuTime: {type: string, description: "The processor time of its last attempt, if that was measured."}
        peakMemory: {type: string, description: "The most memory that its last attempt held, if that was measured."}
        tier: {type: string, description: The cloud tier of its latest attempt.}
        workerNodes: {type: array, items: {type: string}, description: The node of each rank of a gang.}
        rerunAs: {type: string, description: The id of the job that has run it again.}
        leastCopies: {type: integer, description: The copies that it was submitted with.}
        tasks:
          type: object
          description: For an array, how many of its tasks are in each state.
          additionalProperties: {type: integer}
        moreInputs:
          $ref: "#/components/schemas/Inputs"
          description: The inputs after the first 256, which are all that an answer has in inputs.
        produced:
          type: array
          description: The files of the declared outputs that its last attempt made.
          items:
            type: object
            required: [name, sha256, size]
            properties:
              name: {type: string}
              sha256: {type: string}
              size: {type: integer}
              mode: {type: string, description: "Its permissions in octal, such as 755. Absent for 644."}
    Explanation:
      type: object
      required: [job, status, policy, quotes, quotesOmitted, excluded, forecasts]
      properties:
        job: {$ref: "#/components/schemas/Job"}
        status: {type: string}
        policy: {type: string}
        quotes:
          type: array
          items:
            type: object
            required: [node, slot, chosen, upload, wait, run, download, delayToOthers, cost, age]
            properties:
              node: {type: string}
              slot: {type: integer}
              chosen: {type: boolean}
              upload: {type: string}
              wait: {type: string}
              run: {type: string}
              download: {type: string}
              delayToOthers: {type: string}
              money: {type: string, description: "A cloud machine's price, at the exchange rate."}
              cost: {type: string}
              age: {type: string}
        quotesOmitted: {type: integer}
        excluded:
          type: array
          items:
            type: object
            required: [node, reason]
            properties:
              node: {type: string}
              reason: {type: string}
        forecasts:
          type: array
          items:
            type: object
            required: [node, run]
            properties:
              node: {type: string}
              run: {$ref: "#/components/schemas/TimeForecast"}
              roundTrip: {$ref: "#/components/schemas/TimeForecast"}
              inputs: {$ref: "#/components/schemas/TimeForecast"}
    TimeForecast:
      type: object
      required: [mean, samples]
      properties:
        mean: {type: string}
        error: {type: string, description: How far off it usually is. Absent with under two samples.}
        age: {type: string, description: The time since its newest sample.}
        samples: {type: integer, description: Zero for an estimate or an assumption.}
    Node:
      type: object
      required: [name, site, state, url, bridgePort, slots]
      properties:
        name: {type: string}
        site: {type: string}
        state: {type: string, enum: [up, draining, down]}
        url: {type: string}
        bridgePort: {type: integer}
        policy: {type: string}
        slots: {type: integer}
        gpus: {type: array, items: {type: integer}}
        speed: {type: number}
        labels: {$ref: "#/components/schemas/Strings"}
        commands: {type: boolean}
        handlers: {type: array, items: {type: string}}
        memory: {type: string}
        memoryInUse: {type: string}
        queued: {type: integer}
        running: {type: integer}
        paused: {type: integer}
        backlog: {type: string}
        age: {type: string}
        roundTrip: {type: string}
        roundTripForecast: {$ref: "#/components/schemas/TimeForecast"}
        runTimeError: {type: number, description: The mean error of its run-time forecasts as a share.}
        runTimeAge: {type: string, description: The time since it last measured a run.}
        note: {type: string, description: "What an operator should know, such as that it needs an upgrade or was taken over."}
        copies: {type: integer, description: How many nodes hold the jobs that it accepts now.}
        standby: {type: string, description: The node that copies its jobs.}
    Model:
      type: object
      required: [name, samples, refused, parameters]
      properties:
        name: {type: string}
        samples: {type: integer, description: Readings learned from since the last reset.}
        refused: {type: integer, description: Readings turned away since the node started.}
        parameters: {type: integer, description: How many numbers it holds.}
        comparison:
          type: object
          description: What it and a simple rule would have cost on the same recent readings. Lower is better.
          required: [baseline, cost, baselineCost]
          properties:
            baseline: {type: string}
            cost: {type: number}
            baselineCost: {type: number}
        state: {type: object, description: What it has learned.}
    Page:
      type: object
      required: [items, unreachable]
      properties:
        items: {type: array}
        next: {type: string}
        unreachable: {type: array, items: {type: string}}
