-- A journal of format 1, with every kind of row and stage. Never edit it: every release must open it.
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE node (
  name TEXT NOT NULL,
  store TEXT NOT NULL,
  incarnation INTEGER NOT NULL,
  commits INTEGER NOT NULL,
  highest_pruned_key INTEGER NOT NULL);
INSERT INTO node VALUES('north','north-store',1767600000000,19,1767600000000020);
CREATE TABLE jobs (
  key INTEGER PRIMARY KEY,
  tenant TEXT NOT NULL,
  id TEXT NOT NULL,
  submitted_at TEXT NOT NULL,
  final_state TEXT,
  ended_at_ms INTEGER,
  history BLOB NOT NULL,
  spec BLOB NOT NULL,
  decision BLOB,
  UNIQUE (tenant, id));
INSERT INTO jobs VALUES(1767600000000001,'default','unplaced','2026-01-05T08:00:00Z',NULL,NULL,
  CAST('{"attempt":1,"dispatches":0,"declines":0,"runs":[],"stage":{"is":"Waiting","reason":"no node can take it"}}' AS BLOB),
  CAST('{"id":"unplaced","command":["true"],"weight":1,"retries":0,"requires":{"gpu":"yes"}}' AS BLOB),
  CAST('{"policy":"unknown","lines":[],"omitted":0,"excluded":[]}' AS BLOB));
INSERT INTO jobs VALUES(1767600000000002,'default','backing-off','2026-01-05T08:00:00Z',NULL,NULL,
  CAST('{"attempt":2,"dispatches":1,"declines":0,"runs":[{"attempt":1,"node":"south","id":{"home":"north","job":1767600000000002,"dispatch":1}}],"stage":{"is":"Waiting","reason":"attempt 1 ended as failed","notBefore":"2026-01-05T08:00:02Z"}}' AS BLOB),
  CAST('{"id":"backing-off","command":["true"],"weight":1,"retries":2}' AS BLOB),
  CAST('{"policy":"unknown","lines":[],"omitted":0,"excluded":[]}' AS BLOB));
INSERT INTO jobs VALUES(1767600000000003,'lab','dispatched','2026-01-05T08:00:00Z',NULL,NULL,
  CAST('{"attempt":1,"dispatches":1,"declines":0,"runs":[{"attempt":1,"node":"south","id":{"home":"north","job":1767600000000003,"dispatch":1}}],"stage":{"is":"Dispatched","run":{"home":"north","job":1767600000000003,"dispatch":1},"node":"south","store":"south-store"}}' AS BLOB),
  CAST('{"id":"dispatched","command":["sh","-c","echo hi"],"env":{"MODE":"fast"},"weight":5,"estimate":"200ms","timeout":"1m","retries":2,"requires":{"camera":"front"},"memory":"64MiB","kind":"frames"}' AS BLOB),
  CAST('{"policy":"ondisc","lines":[{"node":"south","slot":1,"chosen":true,"quote":{"weight":5,"upload":1000,"waiting":2000,"run":200000,"download":1000,"delayToOthers":3000,"backlog":4000},"ageMicros":40000}],"omitted":2,"excluded":[{"node":"north","reason":"lacks the label camera=front"}]}' AS BLOB));
INSERT INTO jobs VALUES(1767600000000004,'default','succeeded','2026-01-05T08:00:00Z','succeeded',1767600002000,
  CAST('{"attempt":1,"dispatches":1,"declines":0,"runs":[{"attempt":1,"node":"south","id":{"home":"north","job":1767600000000004,"dispatch":1}}],"stage":{"is":"Ended","outcome":{"state":"succeeded","result":{"frame":17},"slot":1,"startedAt":"2026-01-05T08:00:01Z","runTime":"150ms","preemptions":3},"at":"2026-01-05T08:00:02Z"}}' AS BLOB),
  CAST('{"id":"succeeded","handler":"edgewise.echo","payload":{"frame":17},"weight":1,"retries":0}' AS BLOB),
  CAST('{"policy":"ondisc","lines":[{"node":"south","slot":1,"chosen":true,"quote":{"weight":5,"upload":1000,"waiting":2000,"run":200000,"download":1000,"delayToOthers":3000,"backlog":4000},"ageMicros":40000}],"omitted":2,"excluded":[{"node":"north","reason":"lacks the label camera=front"}]}' AS BLOB));
INSERT INTO jobs VALUES(1767600000000005,'default','failed','2026-01-05T08:00:00Z','failed',1767600002000,
  CAST('{"attempt":2,"dispatches":2,"declines":0,"runs":[{"attempt":1,"node":"south","id":{"home":"north","job":1767600000000005,"dispatch":1}},{"attempt":2,"node":"south","id":{"home":"north","job":1767600000000005,"dispatch":2}}],"stage":{"is":"Ended","outcome":{"state":"failed","exitCode":1,"reason":"exit code 1","slot":0,"startedAt":"2026-01-05T08:00:00Z","runTime":"4ms","preemptions":0},"at":"2026-01-05T08:00:02Z"}}' AS BLOB),
  CAST('{"id":"failed","command":["false"],"weight":1,"retries":1}' AS BLOB),
  CAST('{"policy":"ondisc","lines":[{"node":"south","slot":1,"chosen":true,"quote":{"weight":5,"upload":1000,"waiting":2000,"run":200000,"download":1000,"delayToOthers":3000,"backlog":4000},"ageMicros":40000}],"omitted":2,"excluded":[{"node":"north","reason":"lacks the label camera=front"}]}' AS BLOB));
INSERT INTO jobs VALUES(1767600000000006,'default','cancelled','2026-01-05T08:00:00Z','cancelled',1767600002000,
  CAST('{"attempt":1,"dispatches":0,"declines":0,"runs":[],"stage":{"is":"Ended","outcome":{"state":"cancelled","preemptions":0},"at":"2026-01-05T08:00:02Z"}}' AS BLOB),
  CAST('{"id":"cancelled","command":["true"],"weight":1,"retries":0}' AS BLOB),
  CAST('{"policy":"unknown","lines":[],"omitted":0,"excluded":[]}' AS BLOB));
INSERT INTO jobs VALUES(1767600000000007,'default','timed-out','2026-01-05T08:00:00Z','timed-out',1767600002000,
  CAST('{"attempt":1,"dispatches":1,"declines":0,"runs":[{"attempt":1,"node":"south","id":{"home":"north","job":1767600000000007,"dispatch":1}}],"stage":{"is":"Ended","outcome":{"state":"timed-out","reason":"it ran longer than its timeout of 1s","slot":0,"startedAt":"2026-01-05T08:00:00Z","runTime":"1s","preemptions":0},"at":"2026-01-05T08:00:02Z"}}' AS BLOB),
  CAST('{"id":"timed-out","command":["sleep","9"],"weight":1,"timeout":"1s","retries":0}' AS BLOB),
  CAST('{"policy":"ondisc","lines":[{"node":"south","slot":1,"chosen":true,"quote":{"weight":5,"upload":1000,"waiting":2000,"run":200000,"download":1000,"delayToOthers":3000,"backlog":4000},"ageMicros":40000}],"omitted":2,"excluded":[{"node":"north","reason":"lacks the label camera=front"}]}' AS BLOB));
INSERT INTO jobs VALUES(1767600000000008,'default','lost','2026-01-05T08:00:00Z','lost',1767600002000,
  CAST('{"attempt":1,"dispatches":1,"declines":0,"runs":[{"attempt":1,"node":"south","id":{"home":"north","job":1767600000000008,"dispatch":1}}],"stage":{"is":"Ended","outcome":{"state":"lost","reason":"south was silent for 10m","preemptions":0},"at":"2026-01-05T08:00:02Z"}}' AS BLOB),
  CAST('{"id":"lost","command":["true"],"weight":1,"retries":0}' AS BLOB),
  CAST('{"policy":"ondisc","lines":[{"node":"south","slot":1,"chosen":true,"quote":{"weight":5,"upload":1000,"waiting":2000,"run":200000,"download":1000,"delayToOthers":3000,"backlog":4000},"ageMicros":40000}],"omitted":2,"excluded":[{"node":"north","reason":"lacks the label camera=front"}]}' AS BLOB));
INSERT INTO jobs VALUES(1767600000000009,'default','leaving','2026-01-05T08:00:00Z',NULL,NULL,
  CAST('{"attempt":1,"dispatches":0,"declines":0,"runs":[],"stage":{"is":"Leaving","heir":"south"},"formerHomes":["west"]}' AS BLOB),
  CAST('{"id":"leaving","command":["true"],"weight":1,"retries":0}' AS BLOB),NULL);
CREATE TABLE runs (
  home TEXT NOT NULL,
  job INTEGER NOT NULL,
  dispatch INTEGER NOT NULL,
  outcome BLOB,
  PRIMARY KEY (home, job, dispatch)) WITHOUT ROWID;
INSERT INTO runs VALUES('south',41,1,NULL);
INSERT INTO runs VALUES('south',42,2,
  CAST('{"state":"succeeded","exitCode":0,"slot":0,"startedAt":"2026-01-05T08:00:00Z","runTime":"20ms","preemptions":0}' AS BLOB));
CREATE INDEX jobs_by_end ON jobs (ended_at_ms) WHERE ended_at_ms IS NOT NULL;
COMMIT;
