CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.batches (
    conversation character varying(32) NOT NULL,
    form text NOT NULL,
    model text NOT NULL,
    problem text,
    revision integer NOT NULL
);
CREATE TABLE public.belongings (
    visitor character varying(64) NOT NULL,
    kind character varying(16) NOT NULL,
    id character varying(64) NOT NULL,
    payload text NOT NULL,
    saved_at double precision NOT NULL,
    content bytea,
    changed_at double precision DEFAULT '0'::double precision NOT NULL
);
CREATE TABLE public.blobs (
    conversation character varying(32) NOT NULL,
    digest character varying(64) NOT NULL,
    content text NOT NULL
);
CREATE TABLE public.conversations (
    id character varying(32) NOT NULL,
    visitor character varying(64) NOT NULL,
    kind character varying(16) NOT NULL,
    title text NOT NULL,
    created_at double precision NOT NULL,
    updated_at double precision NOT NULL,
    parent character varying(32),
    parent_seq integer
);
CREATE TABLE public.digests (
    conversation character varying(32) NOT NULL,
    payload text NOT NULL
);
CREATE TABLE public.facts (
    visitor character varying(64) NOT NULL,
    key character varying(64) NOT NULL,
    payload text NOT NULL,
    saved_at double precision NOT NULL
);
CREATE TABLE public.files (
    conversation character varying(32) NOT NULL,
    digest character varying(64) NOT NULL,
    content bytea NOT NULL
);
CREATE TABLE public.forms (
    visitor character varying(64) NOT NULL,
    id character varying(32) NOT NULL,
    payload text NOT NULL,
    changed_at double precision DEFAULT '0'::double precision NOT NULL
);
CREATE TABLE public.preferences (
    visitor character varying(64) NOT NULL,
    name character varying(32) NOT NULL,
    payload text NOT NULL,
    changed_at double precision DEFAULT '0'::double precision NOT NULL
);
CREATE TABLE public.records (
    conversation character varying(32) NOT NULL,
    number integer NOT NULL,
    status character varying(16) NOT NULL,
    revision integer NOT NULL,
    log character varying(32),
    origin text NOT NULL,
    outcome text,
    review text,
    text text NOT NULL
);
CREATE TABLE public.remarks (
    conversation character varying(32) NOT NULL,
    id character varying(32) NOT NULL,
    seq integer NOT NULL,
    payload text NOT NULL
);
CREATE TABLE public.runs (
    conversation character varying(32) NOT NULL,
    owner character varying(32) NOT NULL,
    heartbeat double precision NOT NULL,
    stop boolean NOT NULL
);
CREATE TABLE public.shares (
    conversation character varying(32) NOT NULL,
    seq integer NOT NULL,
    steps integer NOT NULL,
    token character varying(64) NOT NULL
);
CREATE TABLE public.spending (
    day character varying(10) NOT NULL,
    visitor character varying(64) NOT NULL,
    tokens bigint NOT NULL
);
CREATE TABLE public.steps (
    conversation character varying(32) NOT NULL,
    seq integer NOT NULL,
    kind character varying(32) NOT NULL,
    payload text NOT NULL
);
CREATE TABLE public.words (
    conversation character varying(32) NOT NULL,
    seq integer NOT NULL,
    words text NOT NULL
);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_pkey PRIMARY KEY (conversation);
ALTER TABLE ONLY public.belongings
    ADD CONSTRAINT belongings_pkey PRIMARY KEY (visitor, kind, id);
ALTER TABLE ONLY public.blobs
    ADD CONSTRAINT blobs_pkey PRIMARY KEY (conversation, digest);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.digests
    ADD CONSTRAINT digests_pkey PRIMARY KEY (conversation);
ALTER TABLE ONLY public.facts
    ADD CONSTRAINT facts_pkey PRIMARY KEY (visitor, key);
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_pkey PRIMARY KEY (conversation, digest);
ALTER TABLE ONLY public.forms
    ADD CONSTRAINT forms_pkey PRIMARY KEY (visitor, id);
ALTER TABLE ONLY public.preferences
    ADD CONSTRAINT preferences_pkey PRIMARY KEY (visitor, name);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (conversation, number);
ALTER TABLE ONLY public.remarks
    ADD CONSTRAINT remarks_pkey PRIMARY KEY (conversation, id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (conversation);
ALTER TABLE ONLY public.shares
    ADD CONSTRAINT shares_pkey PRIMARY KEY (conversation, seq);
ALTER TABLE ONLY public.shares
    ADD CONSTRAINT shares_token_key UNIQUE (token);
ALTER TABLE ONLY public.spending
    ADD CONSTRAINT spending_pkey PRIMARY KEY (day, visitor);
ALTER TABLE ONLY public.steps
    ADD CONSTRAINT steps_pkey PRIMARY KEY (conversation, seq);
ALTER TABLE ONLY public.words
    ADD CONSTRAINT words_pkey PRIMARY KEY (conversation, seq);
CREATE INDEX conversations_by_parent ON public.conversations USING btree (parent);
CREATE INDEX conversations_by_visitor ON public.conversations USING btree (visitor, kind, updated_at);
CREATE INDEX records_by_revision ON public.records USING btree (conversation, revision);
CREATE INDEX records_by_status ON public.records USING btree (status, conversation);
ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.blobs
    ADD CONSTRAINT blobs_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.digests
    ADD CONSTRAINT digests_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.remarks
    ADD CONSTRAINT remarks_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.shares
    ADD CONSTRAINT shares_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.steps
    ADD CONSTRAINT steps_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.words
    ADD CONSTRAINT words_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(id) ON DELETE CASCADE;
