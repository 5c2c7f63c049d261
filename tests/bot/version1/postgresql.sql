SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.awaited (
    repository bigint NOT NULL,
    pull bigint NOT NULL,
    name text NOT NULL
);
CREATE TABLE public.forks (
    repository bigint NOT NULL,
    target text NOT NULL,
    commit_id text NOT NULL,
    committed_at bigint NOT NULL
);
CREATE TABLE public.judged (
    repository bigint NOT NULL,
    pull bigint NOT NULL,
    target text NOT NULL,
    head text NOT NULL,
    key_repository bigint NOT NULL,
    key_kind bigint NOT NULL,
    key_subject text NOT NULL,
    key_backport bigint NOT NULL,
    source text NOT NULL,
    is_tracked bigint NOT NULL,
    state text NOT NULL,
    obstacle text NOT NULL,
    reason text NOT NULL,
    waiting_on text NOT NULL,
    hunks text NOT NULL,
    proposal text NOT NULL,
    since bigint NOT NULL,
    ended bigint NOT NULL
);
CREATE TABLE public.leases (
    repository bigint NOT NULL,
    kind bigint NOT NULL,
    subject text NOT NULL,
    token bigint NOT NULL,
    expires bigint NOT NULL
);
CREATE TABLE public.migrations (
    version bigint NOT NULL
);
CREATE TABLE public.notes (
    repository bigint NOT NULL,
    name text NOT NULL,
    value text NOT NULL,
    expires bigint NOT NULL
);
CREATE TABLE public.orders (
    repository bigint NOT NULL,
    thread bigint NOT NULL,
    comment bigint NOT NULL,
    author text NOT NULL,
    given_at bigint NOT NULL,
    words text NOT NULL,
    accepted bigint NOT NULL
);
CREATE TABLE public.queue (
    repository bigint NOT NULL,
    kind bigint NOT NULL,
    subject text NOT NULL,
    backport bigint NOT NULL,
    due bigint NOT NULL,
    added_for bigint NOT NULL,
    delivery text NOT NULL,
    hint text NOT NULL,
    failures bigint NOT NULL
);
CREATE TABLE public.records (
    repository bigint NOT NULL,
    source text NOT NULL,
    target text NOT NULL,
    state text NOT NULL,
    pull bigint NOT NULL,
    title text NOT NULL,
    author text NOT NULL,
    requester text NOT NULL,
    reason text NOT NULL,
    commit_id text NOT NULL,
    reverted_since bigint NOT NULL,
    seat bigint NOT NULL,
    asked_at bigint NOT NULL,
    source_merged_at bigint NOT NULL,
    landed_at bigint NOT NULL,
    since bigint NOT NULL,
    source_branch text NOT NULL,
    outstanding bigint NOT NULL
);
CREATE TABLE public.repositories (
    repository bigint NOT NULL,
    installation bigint NOT NULL,
    full_name text NOT NULL,
    default_branch text NOT NULL,
    clone_url text NOT NULL,
    html_url text NOT NULL
);
COPY public.awaited (repository, pull, name) FROM stdin;
5000000000	18	Clone-linux
5000000000	18	Linux-build
5000000000	18	Static-Check
5000000000	18	.github/workflows/CI-Build.yml
5000000000	8	Clone-linux
5000000000	8	Linux-build
5000000000	8	Static-Check
5000000000	8	.github/workflows/CI-Build.yml
5000000000	17	Clone-linux
5000000000	17	Linux-build
5000000000	17	Static-Check
5000000000	17	.github/workflows/CI-Build.yml
5000000000	19	Clone-linux
5000000000	19	Linux-build
5000000000	19	Static-Check
5000000000	19	.github/workflows/CI-Build.yml
5000000000	9	Clone-linux
5000000000	9	Linux-build
5000000000	9	Static-Check
5000000000	9	.github/workflows/CI-Build.yml
\.
COPY public.forks (repository, target, commit_id, committed_at) FROM stdin;
5000000000	release/3.2		0
5000000000	release/3.3		0
\.
COPY public.judged (repository, pull, target, head, key_repository, key_kind, key_subject, key_backport, source, is_tracked, state, obstacle, reason, waiting_on, hunks, proposal, since, ended) FROM stdin;
5000000000	8	release/3.3	916201b93775388a85a71b18a57c0d421f27a395	5000000000	2	1	8	1	1	open	approval	Needs 1 more approval from someone with write access who has not pushed to it.				1799280034965	0
5000000000	13	release/3.3	891715f2c7cf0d8a3372f2d70b05a5b7c9f1c583	5000000000	2	7	13	7	1	conflict	conflict	Resolve the conflict in src/reader.cc.	author	diff --git a/src/reader.cc b/src/reader.cc\n--- a/src/reader.cc\n+++ b/src/reader.cc\n@@ -7,7 +7,11 @@ int reader_6 = 6;\n int reader_7 = 7;\n int reader_8 = 8;\n int reader_9 = 9;\n+<<<<<<< target\n other();\n+=======\n+fixed();\n+>>>>>>> source\n int reader_11 = 11;\n int reader_12 = 12;\n int reader_13 = 13;\n	diff --git a/src/reader.cc b/src/reader.cc\n--- a/src/reader.cc\n+++ b/src/reader.cc\n@@ -7,11 +7,7 @@ int reader_6 = 6;\n int reader_7 = 7;\n int reader_8 = 8;\n int reader_9 = 9;\n-<<<<<<< target\n-other();\n-=======\n fixed();\n->>>>>>> source\n int reader_11 = 11;\n int reader_12 = 12;\n int reader_13 = 13;\n	1799280035499	0
5000000000	17	release/3.3	7dc5e26a540007c3e79729b50058095315bd8f64	5000000000	2	9b16d2d75b	17	9b16d2d75b	1	open	approval	Needs 1 more approval from someone with write access who has not pushed to it.				1799280035854	0
5000000000	18	release/3.2	60eb537aca36510ec2f7756e24936894b7fd1581	5000000000	3	release/3.2	18		1	open	approval	Needs 1 more approval from someone with write access who has not pushed to it.				1799280035925	0
5000000000	10	release/3.3	9dbb06282bfa3d3e437567cfb93166980498c91b	5000000000	2	2	10	2	1	open	hold	On hold by maintainer, until a writer comments /cherry-pick unhold.	maintainer			1799280038039	0
5000000000	11	release/3.3	a19f617c082cdd8b61b9aca26c4c3e19db296e2f	5000000000	2	5	11	5	1	merged	none					1799280038170	1
5000000000	12	release/3.3	ba31493c8e512d2fc01c46804c368670384822da	5000000000	2	4	12	4	1	closed	none					1799280038194	1
5000000000	19	release/3.3	8ccf89b4805d15a3d8e0b6635a13ab511adb2321	5000000000	2	4	19	4	1	open	approval	Needs 1 more approval from someone with write access who has not pushed to it.				1799280040473	0
5000000000	9	release/3.3	eb164ca5a8308919a4d548fb078444210f65011c	5000000000	2	3	9	3	1	open	approval	Needs 1 more approval from someone with write access who has not pushed to it.				1799280035031	0
\.
COPY public.leases (repository, kind, subject, token, expires) FROM stdin;
\.
COPY public.migrations (version) FROM stdin;
1
\.
COPY public.notes (repository, name, value, expires) FROM stdin;
0	sync.started	2027-01-07T00:00:34Z	9223372036854775807
5000000000	landing/14/cff8fd5fe879d0f6a829d8c999cbed2acb5002e4	2de1b90aa1642b97137261ed2cf1d9b68f95f157 cff8fd5fe879d0f6a829d8c999cbed2acb5002e4 cff8fd5fe879d0f6a829d8c999cbed2acb5002e4	1804464035345
5000000000	landing/15/43743fdaddb599ee5a5b5adebf057d59f30418e3	cff8fd5fe879d0f6a829d8c999cbed2acb5002e4 43743fdaddb599ee5a5b5adebf057d59f30418e3 43743fdaddb599ee5a5b5adebf057d59f30418e3	1804464035534
5000000000	tip/release/3.2	a372e80b2b9aacbf9c4d070a1ae5e770c85e83c9	9223372036854775807
5000000000	sync.first	2027-01-07T00:00:34Z	9223372036854775807
5000000000	sync.cursor	2027-01-07T00:00:34Z	9223372036854775807
5000000000	landing/16/2f1ce41432b22d64dade648e56e2906d584442b4	9b16d2d75b9de154fc62c03dd11342013aceb55b 2f1ce41432b22d64dade648e56e2906d584442b4 2f1ce41432b22d64dade648e56e2906d584442b4	1804464035589
5000000000	landing/9b16d2d75b/9b16d2d75b9de154fc62c03dd11342013aceb55b	43743fdaddb599ee5a5b5adebf057d59f30418e3 9b16d2d75b9de154fc62c03dd11342013aceb55b 9b16d2d75b9de154fc62c03dd11342013aceb55b	1804464035684
5000000000	orders/9b16d2d75b	1	1804464035684
5000000000	tip/release/3.3	959cf8151bfe9534beba7a2171671012ab474ca9	9223372036854775807
5000000000	commit/9b16d2d75b	9b16d2d75b9de154fc62c03dd11342013aceb55b 1	9223372036854775807
5000000000	prerequisites/2de1b90aa1642b97137261ed2cf1d9b68f95f157/release/3.3	959cf8151bfe9534beba7a2171671012ab474ca9	1804464038256
5000000000	refusals/2027-01-07/external-user	3	1799366446159
5000000000	settings	e2e5242b2c6cf1df44d95ad8eb211697e9410418merge: {auto: true}\nbranches:\n  "release/3.2": {mode: round}\n	9223372036854775807
5000000000	landing/2/ccf60bab6220c70f57e6fc9b81b91ac8e29a1b8a	49d6939e1b979950107eff5f7c6b3d1ef26cd347 ccf60bab6220c70f57e6fc9b81b91ac8e29a1b8a ccf60bab6220c70f57e6fc9b81b91ac8e29a1b8a	1804464034327
5000000000	landing/1/49d6939e1b979950107eff5f7c6b3d1ef26cd347	11e987ae18df194f284e71aec4ff534059064568 49d6939e1b979950107eff5f7c6b3d1ef26cd347 49d6939e1b979950107eff5f7c6b3d1ef26cd347	1804464034659
5000000000	landing/5/15b3818404ba031080ecbc4534e167d536522158	222d290a4db26b3ed1080edcc3806c4cbfa80570 15b3818404ba031080ecbc4534e167d536522158 15b3818404ba031080ecbc4534e167d536522158	1804464034519
5000000000	landing/3/16aac3d2371ec818f94fd2b8b5e5fe0b388a694a	ccf60bab6220c70f57e6fc9b81b91ac8e29a1b8a 16aac3d2371ec818f94fd2b8b5e5fe0b388a694a 16aac3d2371ec818f94fd2b8b5e5fe0b388a694a	1804464034627
5000000000	landing/4/222d290a4db26b3ed1080edcc3806c4cbfa80570	16aac3d2371ec818f94fd2b8b5e5fe0b388a694a 222d290a4db26b3ed1080edcc3806c4cbfa80570 222d290a4db26b3ed1080edcc3806c4cbfa80570	1804464034695
5000000000	landing/6/08574781e4de4925339ad52a0ee805f709a08866	15b3818404ba031080ecbc4534e167d536522158 08574781e4de4925339ad52a0ee805f709a08866 08574781e4de4925339ad52a0ee805f709a08866	1804464034709
5000000000	tip/develop	2de1b90aa1642b97137261ed2cf1d9b68f95f157	9223372036854775807
5000000000	landing/7/2de1b90aa1642b97137261ed2cf1d9b68f95f157	08574781e4de4925339ad52a0ee805f709a08866 2de1b90aa1642b97137261ed2cf1d9b68f95f157 2de1b90aa1642b97137261ed2cf1d9b68f95f157	1804464034938
5000000000	settings.good	merge: {auto: true}\nbranches:\n  "release/3.2": {mode: round}\n	9223372036854775807
\.
COPY public.orders (repository, thread, comment, author, given_at, words, accepted) FROM stdin;
5000000000	1	5000000136	maintainer	1799280035000	/cherry-pick 9b16d2d75b9de154fc62c03dd11342013aceb55b to 3.3\n	1
5000000000	10	5000000169	maintainer	1799280038000	/cherry-pick hold\n	1
5000000000	4	5000000178	maintainer	1799280040000	/cherry-pick retry\n	1
5000000000	1	5000000192	external-user	1799280044000	/cherry-pick 9.0\n	0
5000000000	1	5000000194	external-user	1799280045000	/cherry-pick 9.1\n	0
5000000000	1	5000000195	external-user	1799280046000	/cherry-pick 9.2\n	0
\.
COPY public.queue (repository, kind, subject, backport, due, added_for, delivery, hint, failures) FROM stdin;
5000000000	2	1	8	1799280053258	9223372036854775807	9cc950a0-275d-4d4d-87e7-768f286cb919		2
5000000000	4	external-user	1	1799280053296	9223372036854775807	06e57d13-922c-440f-806f-0a68817a54e1	5000000208	2
5000000000	3	release/3.2	18	1799280053297	9223372036854775807	baacc907-e8fa-45d7-9660-f1516148a41a		2
5000000000	3	release/3.2	0	1799280053450	9223372036854775807	c734ab91-0c68-4ce7-a047-fd3c356ac830	a372e80b2b9aacbf9c4d070a1ae5e770c85e83c9	2
5000000000	2	20	0	1799280056452	9223372036854775807	7663ded6-0fc9-4c09-802e-48dd298a160d	e2e5242b2c6cf1df44d95ad8eb211697e9410418	3
\.
COPY public.records (repository, source, target, state, pull, title, author, requester, reason, commit_id, reverted_since, seat, asked_at, source_merged_at, landed_at, since, source_branch, outstanding) FROM stdin;
5000000000	1	release/3.3	open	8	Add open	author	maintainer		49d6939e1b979950107eff5f7c6b3d1ef26cd347	0	0	1799280034000	1799280034000	0	1799280034659	develop	1
5000000000	6	release/3.3	already	0	Add same	author	maintainer	The pick changes nothing: the branch already has all of it.	08574781e4de4925339ad52a0ee805f709a08866	0	0	1799280034000	1799280034000	0	1799280034709	develop	0
5000000000	3	release/3.3	open	9	Add retried	author	maintainer		16aac3d2371ec818f94fd2b8b5e5fe0b388a694a	0	0	1799280034000	1799280034000	0	1799280034627	develop	1
5000000000	2	release/3.3	open	10	Add held	author	maintainer		ccf60bab6220c70f57e6fc9b81b91ac8e29a1b8a	0	0	1799280034000	1799280034000	0	1799280034678	develop	1
5000000000	7	release/3.3	conflict	13	Fix the exit error	author	maintainer		2de1b90aa1642b97137261ed2cf1d9b68f95f157	0	0	1799280034000	1799280034000	0	1799280034938	develop	1
5000000000	16	release/3.3	waiting	0	Remove open	author	maintainer	It undoes part of #1, which has to land first.	2f1ce41432b22d64dade648e56e2906d584442b4	0	0	1799280035000	1799280035000	0	1799280035589	develop	1
5000000000	9b16d2d75b	release/3.3	open	17	Add bare		maintainer		9b16d2d75b9de154fc62c03dd11342013aceb55b	0	0	1799280035000	1799280035000	0	1799280035684	develop	1
5000000000	14	release/3.2	open	18	Add one	author	maintainer		cff8fd5fe879d0f6a829d8c999cbed2acb5002e4	0	2	1799280035000	1799280035000	0	1799280035922	develop	1
5000000000	15	release/3.2	open	18	Add two	author	maintainer		43743fdaddb599ee5a5b5adebf057d59f30418e3	0	2	1799280035000	1799280035000	0	1799280035924	develop	1
5000000000	5	release/3.3	merged	11	Add landed	author	maintainer		15b3818404ba031080ecbc4534e167d536522158	0	0	1799280034000	1799280034000	1799280038000	1799280038242	develop	0
5000000000	4	release/3.3	open	19	Add closed	author	maintainer		222d290a4db26b3ed1080edcc3806c4cbfa80570	0	0	1799280034000	1799280034000	0	1799280040410	develop	1
\.
COPY public.repositories (repository, installation, full_name, default_branch, clone_url, html_url) FROM stdin;
5000000000	77	acme/widget	develop	http://127.0.0.1:37205/acme/widget.git	http://127.0.0.1:37205/acme/widget
\.
ALTER TABLE ONLY public.awaited
    ADD CONSTRAINT awaited_pkey PRIMARY KEY (repository, pull, name);
ALTER TABLE ONLY public.forks
    ADD CONSTRAINT forks_pkey PRIMARY KEY (repository, target);
ALTER TABLE ONLY public.judged
    ADD CONSTRAINT judged_pkey PRIMARY KEY (repository, pull);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (repository, kind, subject);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (repository, name);
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (repository, thread, comment);
ALTER TABLE ONLY public.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (repository, kind, subject, backport);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (repository, source, target);
ALTER TABLE ONLY public.repositories
    ADD CONSTRAINT repositories_pkey PRIMARY KEY (repository);
CREATE INDEX judged_by_head ON public.judged USING btree (repository, ended, head);
CREATE INDEX judged_by_source ON public.judged USING btree (repository, source);
CREATE INDEX judged_by_target ON public.judged USING btree (repository, ended, target);
CREATE INDEX judged_ended ON public.judged USING btree (since) WHERE (ended = 1);
CREATE INDEX notes_by_expiry ON public.notes USING btree (expires);
CREATE INDEX orders_by_age ON public.orders USING btree (given_at);
CREATE INDEX queue_by_due ON public.queue USING btree (due);
CREATE INDEX queue_by_repository ON public.queue USING btree (repository, due);
CREATE INDEX queue_failing ON public.queue USING btree (failures) WHERE (failures > 0);
CREATE INDEX records_by_commit ON public.records USING btree (repository, commit_id);
CREATE INDEX records_by_pull ON public.records USING btree (repository, pull);
CREATE INDEX records_by_target ON public.records USING btree (repository, target, source_merged_at, source);
CREATE INDEX records_given_up ON public.records USING btree (since) WHERE (state = ANY (ARRAY['closed'::text, 'refused'::text]));
CREATE INDEX records_outstanding ON public.records USING btree (repository, outstanding, target);
CREATE INDEX repositories_by_name ON public.repositories USING btree (lower(full_name));
