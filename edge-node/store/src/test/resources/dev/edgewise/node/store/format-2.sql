-- A journal of format 2, as the first release wrote it. Never change this file.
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
INSERT INTO "jobs" VALUES(1798373503650966,'default','long-number','2026-12-27T12:11:43.651026Z',NULL,NULL,CAST('{"attempt":1,"dispatches":0,"declines":0,"runs":[],"stage":{"is":"Waiting","reason":"no node can take it now: north lacks the label x=y"}}' AS BLOB),CAST('{"id":"long-number","handler":"edgewise.echo","payload":{"n":9.9999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999999E+998},"weight":1,"retries":0,"requires":{"x":"y"}}' AS BLOB),CAST('{"policy":"ondisc","lines":[],"omitted":0,"excluded":[{"node":"north","reason":"lacks the label x=y"}],"bases":[]}' AS BLOB));
INSERT INTO "jobs" VALUES(1798373503896852,'default','huge-exponent','2026-12-27T12:11:43.896877Z',NULL,NULL,CAST('{"attempt":1,"dispatches":0,"declines":0,"runs":[],"stage":{"is":"Waiting","reason":"no node can take it now: north lacks the label x=y"}}' AS BLOB),CAST('{"id":"huge-exponent","handler":"edgewise.echo","payload":{"n":1.0E+2147483648},"weight":1,"retries":0,"requires":{"x":"y"}}' AS BLOB),CAST('{"policy":"ondisc","lines":[],"omitted":0,"excluded":[{"node":"north","reason":"lacks the label x=y"}],"bases":[]}' AS BLOB));
INSERT INTO "jobs" VALUES(1798373503942956,'default','plain','2026-12-27T12:11:43.942980Z',NULL,NULL,CAST('{"attempt":1,"dispatches":0,"declines":0,"runs":[],"stage":{"is":"Waiting","reason":"no node can take it now: north lacks the label x=y"}}' AS BLOB),CAST('{"id":"plain","handler":"edgewise.echo","payload":{"n":1},"weight":1,"retries":0,"requires":{"x":"y"}}' AS BLOB),CAST('{"policy":"ondisc","lines":[],"omitted":0,"excluded":[{"node":"north","reason":"lacks the label x=y"}],"bases":[]}' AS BLOB));
INSERT INTO "jobs" VALUES(1798373503988473,'default','finished','2026-12-27T12:11:43.988492Z','succeeded',1798373504097,CAST('{"attempt":1,"dispatches":1,"declines":0,"runs":[{"attempt":1,"node":"north","id":{"home":"north","job":1798373503988473,"dispatch":1}}],"stage":{"is":"Ended","outcome":{"state":"succeeded","exitCode":0,"result":{"n":2},"slot":0,"startedAt":"2026-12-27T12:11:44.068503Z","runTime":"12.002ms","preemptions":0},"at":"2026-12-27T12:11:44.097787Z"}}' AS BLOB),CAST('{"id":"finished","handler":"edgewise.echo","payload":{"n":2},"weight":1,"retries":0}' AS BLOB),CAST('{"policy":"ondisc","lines":[{"node":"north","slot":0,"chosen":true,"quote":{"weight":1,"upload":0,"waiting":0,"run":1000000,"download":0,"delayToOthers":0,"backlog":0,"surcharge":0},"ageMicros":0}],"omitted":0,"excluded":[],"bases":[{"node":"north","run":{"mean":1000000.0,"deviation":0.0,"age":0,"samples":0}}]}' AS BLOB));
CREATE TABLE node (
  name TEXT NOT NULL,
  store TEXT NOT NULL,
  incarnation INTEGER NOT NULL,
  commits INTEGER NOT NULL,
  highest_pruned_key INTEGER NOT NULL);
INSERT INTO "node" VALUES('north','c173f1d7-6f0b-4b57-a5fd-0f8399609b7e',1798373498536,7,0);
CREATE TABLE notes (
  topic TEXT NOT NULL,
  name TEXT NOT NULL,
  value BLOB NOT NULL,
  PRIMARY KEY (topic, name));
INSERT INTO "notes" VALUES('run-times','5dbc7012',CAST('{"key":"5dbc7012","history":{"blocks":[{"mean":12002.0,"deviation":0.0}],"samples":1},"newestAt":"2026-12-27T12:11:44.082796Z"}' AS BLOB));
CREATE TABLE runs (
  home TEXT NOT NULL,
  job INTEGER NOT NULL,
  dispatch INTEGER NOT NULL,
  outcome BLOB,
  PRIMARY KEY (home, job, dispatch)) WITHOUT ROWID;
CREATE INDEX jobs_by_end ON jobs (ended_at_ms) WHERE ended_at_ms IS NOT NULL;
PRAGMA user_version = 2;
