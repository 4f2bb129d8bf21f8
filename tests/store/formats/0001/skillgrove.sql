BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE attempts (
	lesson_id TEXT NOT NULL, 
	revision_id TEXT NOT NULL, 
	PRIMARY KEY (lesson_id, revision_id), 
	FOREIGN KEY(lesson_id) REFERENCES lessons (id) ON DELETE CASCADE
);
INSERT INTO "attempts" VALUES('cbad15ce2ac4f70e','abe388e0784d41a9');
INSERT INTO "attempts" VALUES('dbdac6026e3afb88','d336a82eed4a733c');
INSERT INTO "attempts" VALUES('8266b6d4f39da363','fd6d61b7bf587ad5');
INSERT INTO "attempts" VALUES('12832c410a401e2c','6c918a4f62fe1ea5');
INSERT INTO "attempts" VALUES('12832c410a401e2c','6ee0bcd7674d10ad');
INSERT INTO "attempts" VALUES('12832c410a401e2c','85cee91a5b5e1d95');
INSERT INTO "attempts" VALUES('12832c410a401e2c','ad013d070450915f');
INSERT INTO "attempts" VALUES('12832c410a401e2c','b4919e483a336759');
INSERT INTO "attempts" VALUES('12832c410a401e2c','5647af6e05ded50a');
INSERT INTO "attempts" VALUES('12832c410a401e2c','855fa45ea62968f1');
INSERT INTO "attempts" VALUES('12832c410a401e2c','ccbeb6f07335cd57');
INSERT INTO "attempts" VALUES('12832c410a401e2c','de26249872b722c8');
CREATE TABLE audit (
	seq INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	action TEXT NOT NULL, 
	gate TEXT NOT NULL, 
	skill_id TEXT NOT NULL, 
	revision_id TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	detail TEXT, 
	detail_digest TEXT NOT NULL, 
	chain TEXT NOT NULL, 
	PRIMARY KEY (seq)
);
INSERT INTO "audit" VALUES(1,1.79891490124124789245e+09,'propose','','e0ffbf34362d5c45','7c20dcf556f72451','root','{"skill": "notes", "scope": "shared", "reason": ""}','fb39f715d63689c51d0929e06e845fce','92e7071c9a3a922c6641ef89a14e8b0a');
INSERT INTO "audit" VALUES(2,1.79891490124292230609e+09,'promote','','e0ffbf34362d5c45','7c20dcf556f72451','root','{"skill": "notes", "scope": "shared", "reason": ""}','fb39f715d63689c51d0929e06e845fce','2db381f2210c8b1961b10dd49e28dce9');
INSERT INTO "audit" VALUES(3,1.79891490195512747767e+09,'propose','','e0ffbf34362d5c45','abe388e0784d41a9','evolve','{"skill": "notes", "scope": "shared", "reason": ""}','fb39f715d63689c51d0929e06e845fce','fa5ba93bf71cf13f4c85007799dac228');
INSERT INTO "audit" VALUES(4,1.79891490195762848852e+09,'promote','','e0ffbf34362d5c45','abe388e0784d41a9','evolve','{"skill": "notes", "scope": "shared", "reason": ""}','fb39f715d63689c51d0929e06e845fce','734b5fc16f4b147581058889ad473c19');
INSERT INTO "audit" VALUES(5,1.7989149024253458976e+09,'propose','','b8733da2fd43ec57','6eda61e050cb7daf','build','{"skill": "letters", "scope": "shared", "reason": ""}','0db2abfc1346958ae0d807dc0016406a','68243ce101f461e7459007ffdcc020ea');
INSERT INTO "audit" VALUES(6,1.79891490242678236963e+09,'promote','','b8733da2fd43ec57','6eda61e050cb7daf','build','{"skill": "letters", "scope": "shared", "reason": ""}','0db2abfc1346958ae0d807dc0016406a','a85b63432333367ad7ab22172cb88461');
INSERT INTO "audit" VALUES(7,1.79891490253417253497e+09,'propose','','a2f33e928e04c764','d336a82eed4a733c','learner','{"skill": "track-parcels", "scope": "user ana", "reason": ""}','9c50cd68258de5ccc6d16d2a82661dac','cdedb62242d94c35db0b9792cf044b63');
INSERT INTO "audit" VALUES(8,1.79891490253573703766e+09,'promote','','a2f33e928e04c764','d336a82eed4a733c','learner','{"skill": "track-parcels", "scope": "user ana", "reason": ""}','9c50cd68258de5ccc6d16d2a82661dac','6a024ca86cb8a23421eb4547c4b031ac');
INSERT INTO "audit" VALUES(9,1.79891490269237136834e+09,'propose','','616a74b6ab648f4e','fd6d61b7bf587ad5','curate','{"skill": "find-member-get-book", "scope": "shared", "reason": "derived from 3 runs; it reproduces 2 of the 2 others that took this path"}','6fa8ce0a8e7d77d4742ab95051bd3892','bd9ae1bde1214ca7fa705a9ae5ea8988');
INSERT INTO "audit" VALUES(10,1.79891490269269609452e+09,'promote','','616a74b6ab648f4e','fd6d61b7bf587ad5','curate','{"skill": "find-member-get-book", "scope": "shared", "reason": "derived from 3 runs; it reproduces 2 of the 2 others that took this path"}','6fa8ce0a8e7d77d4742ab95051bd3892','9460b3c9163b745181119f11fae8da2d');
INSERT INTO "audit" VALUES(11,1.79891490277945232389e+09,'propose','','cf1bc39c9d6d3f8b','6c918a4f62fe1ea5','learner','{"skill": "track-parcels", "scope": "shared", "reason": ""}','bdc156be5c3479a884c180ed700df3c0','29e8b6a549fcb7dcd14e6a1475cbfb78');
INSERT INTO "audit" VALUES(12,1.79891490277956771857e+09,'reject','spec','cf1bc39c9d6d3f8b','6c918a4f62fe1ea5','learner','{"skill": "track-parcels", "scope": "shared", "reason": "the run has no track_parcel"}','dd40cf9750c11281ed8e17e62d4f8f86','5495c95ae93c052d54ec97840c66f1b4');
INSERT INTO "audit" VALUES(13,1.7989149028140664101e+09,'propose','','cf1bc39c9d6d3f8b','6ee0bcd7674d10ad','learner','{"skill": "track-parcels", "scope": "shared", "reason": ""}','bdc156be5c3479a884c180ed700df3c0','f8e476e4116bc07806b592ef8df5aa4c');
INSERT INTO "audit" VALUES(14,1.79891490281416082386e+09,'reject','spec','cf1bc39c9d6d3f8b','6ee0bcd7674d10ad','learner','{"skill": "track-parcels", "scope": "shared", "reason": "the run has no track_parcel"}','dd40cf9750c11281ed8e17e62d4f8f86','a4ec8a08d44682a933082f187d5de549');
INSERT INTO "audit" VALUES(15,1.79891490284610629083e+09,'propose','','cf1bc39c9d6d3f8b','85cee91a5b5e1d95','learner','{"skill": "track-parcels", "scope": "shared", "reason": ""}','bdc156be5c3479a884c180ed700df3c0','22681b5beb1ba414b1d5ec897b3e6b19');
INSERT INTO "audit" VALUES(16,1.79891490284619235988e+09,'reject','spec','cf1bc39c9d6d3f8b','85cee91a5b5e1d95','learner','{"skill": "track-parcels", "scope": "shared", "reason": "the run has no track_parcel"}','dd40cf9750c11281ed8e17e62d4f8f86','1b0979e0030e7e50c19cd7d94d9f7512');
INSERT INTO "audit" VALUES(17,1.7989149028919503688e+09,'propose','','cf1bc39c9d6d3f8b','ad013d070450915f','learner','{"skill": "track-parcels", "scope": "shared", "reason": ""}','bdc156be5c3479a884c180ed700df3c0','62d177c5fdecb3470ee8b71b7f8274d2');
INSERT INTO "audit" VALUES(18,1.79891490289210605624e+09,'reject','spec','cf1bc39c9d6d3f8b','ad013d070450915f','learner','{"skill": "track-parcels", "scope": "shared", "reason": "the run has no track_parcel"}','dd40cf9750c11281ed8e17e62d4f8f86','303e14a3deede0c8bc2d1e1a68bbaf21');
INSERT INTO "audit" VALUES(19,1.7989149029251012802e+09,'propose','','cf1bc39c9d6d3f8b','b4919e483a336759','learner','{"skill": "track-parcels", "scope": "shared", "reason": ""}','bdc156be5c3479a884c180ed700df3c0','44308dd0de8a29f5be0a8407378383c1');
INSERT INTO "audit" VALUES(20,1.79891490292519092564e+09,'reject','spec','cf1bc39c9d6d3f8b','b4919e483a336759','learner','{"skill": "track-parcels", "scope": "shared", "reason": "the run has no track_parcel"}','dd40cf9750c11281ed8e17e62d4f8f86','3a6886b742668caccffeba0ec550d1af');
INSERT INTO "audit" VALUES(21,1798914902.95906,'propose','','cf1bc39c9d6d3f8b','5647af6e05ded50a','learner','{"skill": "track-parcels", "scope": "shared", "reason": ""}','bdc156be5c3479a884c180ed700df3c0','4095d582ddbbe3c3ecc6cc7ba9e57188');
INSERT INTO "audit" VALUES(22,1.79891490295915079111e+09,'reject','spec','cf1bc39c9d6d3f8b','5647af6e05ded50a','learner','{"skill": "track-parcels", "scope": "shared", "reason": "the run has no track_parcel"}','dd40cf9750c11281ed8e17e62d4f8f86','5a5841977ceedb67e137996435a3c550');
INSERT INTO "audit" VALUES(23,1798914903.02454,'propose','','cf1bc39c9d6d3f8b','855fa45ea62968f1','learner','{"skill": "track-parcels", "scope": "shared", "reason": ""}','bdc156be5c3479a884c180ed700df3c0','57d38f343afbae99225989ac698f7b21');
INSERT INTO "audit" VALUES(24,1.79891490302474498742e+09,'reject','spec','cf1bc39c9d6d3f8b','855fa45ea62968f1','learner','{"skill": "track-parcels", "scope": "shared", "reason": "the run has no track_parcel"}','dd40cf9750c11281ed8e17e62d4f8f86','349562c2f427e7a2306b44281b80ac01');
INSERT INTO "audit" VALUES(25,1.79891490306575202937e+09,'propose','','cf1bc39c9d6d3f8b','ccbeb6f07335cd57','learner','{"skill": "track-parcels", "scope": "shared", "reason": ""}','bdc156be5c3479a884c180ed700df3c0','a6dad448566cf05904485f6121b4702f');
INSERT INTO "audit" VALUES(26,1.7989149030658431053e+09,'reject','spec','cf1bc39c9d6d3f8b','ccbeb6f07335cd57','learner','{"skill": "track-parcels", "scope": "shared", "reason": "the run has no track_parcel"}','dd40cf9750c11281ed8e17e62d4f8f86','a827cfe9c6e7eb19598186515ed7113c');
INSERT INTO "audit" VALUES(27,1.79891490310540509223e+09,'propose','','cf1bc39c9d6d3f8b','de26249872b722c8','learner','{"skill": "track-parcels", "scope": "shared", "reason": ""}','bdc156be5c3479a884c180ed700df3c0','69b1a468c9a1bab018c78861bcb7f5f0');
INSERT INTO "audit" VALUES(28,1.79891490310549807549e+09,'reject','spec','cf1bc39c9d6d3f8b','de26249872b722c8','learner','{"skill": "track-parcels", "scope": "shared", "reason": "the run has no track_parcel"}','dd40cf9750c11281ed8e17e62d4f8f86','a289708136dca5efa0a0b474a8e6593a');
INSERT INTO "audit" VALUES(29,1.79891490313014674184e+09,'propose','','487648455c4abe7c','5425ba50c332add8','graph','{"skill": "brew-tea", "scope": "shared", "reason": ""}','5f54568739b69a88e79b200e9f6edb53','efa47e6ad9564da71d4c26cc7c772c72');
INSERT INTO "audit" VALUES(30,1.79891490313059806819e+09,'promote','','487648455c4abe7c','5425ba50c332add8','graph','{"skill": "brew-tea", "scope": "shared", "reason": ""}','5f54568739b69a88e79b200e9f6edb53','0695491dcaa3d874a0899cf78bbaa553');
INSERT INTO "audit" VALUES(31,1.79891490318781208991e+09,'trial','','487648455c4abe7c','5425ba50c332add8','trial','{"skill": "brew-tea", "scope": "shared", "reason": "1% of the matching threads get no skill"}','f91d2233797ba81e607f946406ebcf06','7b181139806bb4326994ca1fd470c95a');
INSERT INTO "audit" VALUES(32,1.79891490329531073574e+09,'propose','','12f5a08067cb8e8a','5f5ae28a57d0fc48','graph','{"skill": "fold-maps", "scope": "shared", "reason": ""}','95c4435c33262b51287a100f069744e3','afdb719d6ca5cc5eb550c2040f1d0c4e');
INSERT INTO "audit" VALUES(33,1.79891490329569649691e+09,'hold','human','12f5a08067cb8e8a','5f5ae28a57d0fc48','graph','{"skill": "fold-maps", "scope": "shared", "reason": "every change needs approval"}','10542e2a10feb5c2320214ec9510c68f','29acf7a51f043c8ef9b85d92f6947668');
CREATE TABLE blobs (
	digest TEXT NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "blobs" VALUES('be45cb2605bf36bebde684841a28f0fd43c69850a3dce5fedba69928ee3a8991',X'000102030405060708090A0B0C0D0E0F');
INSERT INTO "blobs" VALUES('5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03',X'68656C6C6F0A');
CREATE TABLE evidence (
	lesson_id TEXT NOT NULL, 
	trace_id TEXT NOT NULL, 
	scope TEXT NOT NULL, 
	PRIMARY KEY (lesson_id, trace_id), 
	FOREIGN KEY(lesson_id) REFERENCES lessons (id) ON DELETE CASCADE
);
INSERT INTO "evidence" VALUES('cbad15ce2ac4f70e','7c802be76fa12df5','');
INSERT INTO "evidence" VALUES('cbad15ce2ac4f70e','367371da3fe243b1','');
INSERT INTO "evidence" VALUES('cbad15ce2ac4f70e','76e9f065a96f4822','');
INSERT INTO "evidence" VALUES('cbad15ce2ac4f70e','90aa44d9b28ae421','');
INSERT INTO "evidence" VALUES('cbad15ce2ac4f70e','7dda26b31fe83543','');
INSERT INTO "evidence" VALUES('cbad15ce2ac4f70e','0c7aaf60831ace64','');
INSERT INTO "evidence" VALUES('cbad15ce2ac4f70e','d8bfbc6c40866e02','');
INSERT INTO "evidence" VALUES('cbad15ce2ac4f70e','822fe2082574b57f','');
INSERT INTO "evidence" VALUES('cbad15ce2ac4f70e','f027798fba9f965f','');
INSERT INTO "evidence" VALUES('cbad15ce2ac4f70e','fe55ba89d051e985','');
INSERT INTO "evidence" VALUES('cbad15ce2ac4f70e','beb6661b68ad30ba','');
INSERT INTO "evidence" VALUES('cbad15ce2ac4f70e','5b171f104797efde','');
INSERT INTO "evidence" VALUES('dbdac6026e3afb88','9bcb20e905500c6e','[null, "ana"]');
INSERT INTO "evidence" VALUES('8266b6d4f39da363','cccec128b752c17b','');
INSERT INTO "evidence" VALUES('8266b6d4f39da363','8dfc0dc349aadd78','');
INSERT INTO "evidence" VALUES('8266b6d4f39da363','f592ea55a45199c5','');
INSERT INTO "evidence" VALUES('8266b6d4f39da363','ae994f0e4f66318e','');
INSERT INTO "evidence" VALUES('8266b6d4f39da363','5a6337322e434da4','');
INSERT INTO "evidence" VALUES('12832c410a401e2c','5a6337322e434da4','');
INSERT INTO "evidence" VALUES('12832c410a401e2c','f592ea55a45199c5','');
INSERT INTO "evidence" VALUES('12832c410a401e2c','8dfc0dc349aadd78','');
CREATE TABLE files (
	revision_id TEXT NOT NULL, 
	path TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	executable BOOLEAN NOT NULL, 
	PRIMARY KEY (revision_id, path), 
	FOREIGN KEY(digest) REFERENCES blobs (digest), 
	FOREIGN KEY(revision_id) REFERENCES revisions (id) ON DELETE CASCADE
);
INSERT INTO "files" VALUES('7c20dcf556f72451','logo.bin','be45cb2605bf36bebde684841a28f0fd43c69850a3dce5fedba69928ee3a8991',0);
INSERT INTO "files" VALUES('abe388e0784d41a9','logo.bin','be45cb2605bf36bebde684841a28f0fd43c69850a3dce5fedba69928ee3a8991',0);
INSERT INTO "files" VALUES('6eda61e050cb7daf','scripts/a.txt','5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03',0);
CREATE TABLE jobs (
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	subject_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	priority INTEGER NOT NULL, 
	attempts INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	due_at DOUBLE NOT NULL, 
	lease TEXT, 
	error TEXT, 
	hand_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "jobs" VALUES('eacb7bf987bb59d5','build','eacb7bf987bb59d5','done',2,1,1.7989149020177047253e+09,1.79891490245425295828e+09,NULL,NULL,0.0);
INSERT INTO "jobs" VALUES('f4093c794112cdc8','learn','9bcb20e905500c6e','done',0,1,1.79891490247072911258e+09,1.79891490257032418253e+09,NULL,NULL,0.0);
INSERT INTO "jobs" VALUES('d8684d2b52a43ad3','learn','5a6337322e434da4','done',0,1,1.79891490259797191624e+09,1.79891490285718655588e+09,NULL,NULL,0.0);
INSERT INTO "jobs" VALUES('46fab5190f7e0c0c','learn','f592ea55a45199c5','done',0,1,1.79891490261868047719e+09,1.79891490297584056854e+09,NULL,NULL,0.0);
INSERT INTO "jobs" VALUES('ac24f5ca1641a526','learn','8dfc0dc349aadd78','done',0,1,1.79891490263305807114e+09,1.79891490312199234962e+09,NULL,NULL,0.0);
INSERT INTO "jobs" VALUES('86679fd07ac9b057','curate','','done',0,1,1.79891490264085626609e+09,1.79891490272387552257e+09,NULL,NULL,0.0);
INSERT INTO "jobs" VALUES('9e29b784bc95db4c','learn','32471acfaf29b29b','queued',0,0,1.79891490333096790319e+09,1.79891490333096790319e+09,NULL,NULL,0.0);
CREATE TABLE kinds (
	trace_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	place INTEGER NOT NULL, 
	taken BOOLEAN NOT NULL, 
	"by" TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	marks TEXT NOT NULL, 
	outline TEXT NOT NULL, 
	PRIMARY KEY (trace_id, kind), 
	FOREIGN KEY(trace_id) REFERENCES traces (id) ON DELETE CASCADE
);
INSERT INTO "kinds" VALUES('5a6337322e434da4','chain-d33949afe9b49e6a',1,0,'',1.79891490259762907026e+09,'','');
INSERT INTO "kinds" VALUES('ae994f0e4f66318e','chain-d33949afe9b49e6a',2,0,'',1.79891490260666441912e+09,'','');
INSERT INTO "kinds" VALUES('f592ea55a45199c5','chain-d33949afe9b49e6a',3,0,'',1.79891490261855649945e+09,'','');
INSERT INTO "kinds" VALUES('8dfc0dc349aadd78','chain-d33949afe9b49e6a',4,0,'',1.79891490263290858265e+09,'','');
INSERT INTO "kinds" VALUES('cccec128b752c17b','chain-d33949afe9b49e6a',5,1,'',1.79891490264072942731e+09,'','');
INSERT INTO "kinds" VALUES('5a6337322e434da4','70b5155e9eaace0b',1,1,'job-d8684d2b52a43ad3',1.7989149027453744411e+09,'b073 afa1 b677','find_member, get_loan, get_book');
INSERT INTO "kinds" VALUES('f592ea55a45199c5','70b5155e9eaace0b',2,1,'job-46fab5190f7e0c0c',1.7989149028657791615e+09,'b073 afa1 b677','find_member, get_loan, get_book');
INSERT INTO "kinds" VALUES('8dfc0dc349aadd78','70b5155e9eaace0b',3,1,'job-ac24f5ca1641a526',1.79891490298927164076e+09,'b073 afa1 b677','find_member, get_loan, get_book');
CREATE TABLE lessons (
	id TEXT NOT NULL, 
	scope TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	basis TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "lessons" VALUES('cbad15ce2ac4f70e','','31ca988898f312a2','run',1.79891490194442796703e+09,'Sign every note with your name.');
INSERT INTO "lessons" VALUES('dbdac6026e3afb88','[null, "ana"]','2a761f80b36b38b2','recovery',1.79891490252033543588e+09,'When calling track_parcel, write code as "PX-<code>".');
INSERT INTO "lessons" VALUES('8266b6d4f39da363','','','run',1.79891490268392109869e+09,'Call find_member, then get_loan with each of the loans, then get_book with each of the isbn.');
INSERT INTO "lessons" VALUES('12832c410a401e2c','','','run',1.79891490276987266539e+09,'When calling track_parcel, write code as "PX-<code>".');
CREATE TABLE library (
	id TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	epoch INTEGER NOT NULL, 
	retention_days DOUBLE, 
	curated_at DOUBLE NOT NULL, 
	curated_version INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "library" VALUES('ad9d15d55e834f46bde7f46a6a02888e',7,0,NULL,1.79891490265004420283e+09,4);
CREATE TABLE results (
	run_id TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (run_id, "key"), 
	FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "results" VALUES('fb3495d4643696ad','scope','""');
INSERT INTO "results" VALUES('fb3495d4643696ad','parent','"7c20dcf556f72451"');
INSERT INTO "results" VALUES('fb3495d4643696ad','fingerprint','"e814895d050cc248"');
INSERT INTO "results" VALUES('fb3495d4643696ad','seconds','0.23996877600075095');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/7c802be76fa12df5','{"messages": [{"content": "Write note 21", "type": "human", "id": "lc_f73e7d97-4ade-4883-b822-50c74706e9af"}, {"content": "plain", "type": "ai", "id": "lc_e4d934da-24a1-49ef-b756-c09943dc7257", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/76e9f065a96f4822','{"messages": [{"content": "Write note 8", "type": "human", "id": "lc_3b73acc5-396f-42e8-b3d2-af4b0d597f26"}, {"content": "plain", "type": "ai", "id": "lc_01490637-71c8-43da-9714-547763e50f1a", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/7dda26b31fe83543','{"messages": [{"content": "Write note 22", "type": "human", "id": "lc_45d7017d-fe23-4878-92b6-fb4c76e7bc3d"}, {"content": "plain", "type": "ai", "id": "lc_d7048878-1430-4aec-ad81-68066e5b49f4", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/0c7aaf60831ace64','{"messages": [{"content": "Write note 2", "type": "human", "id": "lc_a9cfe469-00b8-445a-9a53-73db5751ce02"}, {"content": "plain", "type": "ai", "id": "lc_3acd08f3-73b5-4f2e-8dc7-3d1bc632e41b", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/d8bfbc6c40866e02','{"messages": [{"content": "Write note 4", "type": "human", "id": "lc_76ddf395-1526-4d36-8788-2d6b846b816d"}, {"content": "plain", "type": "ai", "id": "lc_53b07320-fcc7-40e9-b737-0fbeb4f9f198", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/822fe2082574b57f','{"messages": [{"content": "Write note 25", "type": "human", "id": "lc_f03f31b5-68b1-4e2f-a977-3d4532d9c9e7"}, {"content": "plain", "type": "ai", "id": "lc_ccc6c00f-7929-49de-a509-20e3394f27e5", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/90aa44d9b28ae421','{"messages": [{"content": "Write note 13", "type": "human", "id": "lc_bcad4bc6-7021-4ff6-b037-aebfc4d8423f"}, {"content": "plain", "type": "ai", "id": "lc_00b81588-0d5d-44ee-aaa7-1792a93e27e6", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/beb6661b68ad30ba','{"messages": [{"content": "Write note 20", "type": "human", "id": "lc_4b20ebcb-677e-4973-a257-d133373e3e93"}, {"content": "plain", "type": "ai", "id": "lc_0af04476-2c71-4ac6-a8a6-ecf4d2b6d5b8", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/fe55ba89d051e985','{"messages": [{"content": "Write note 15", "type": "human", "id": "lc_33346a34-967f-44a9-8392-a2b2f4b1e7c5"}, {"content": "plain", "type": "ai", "id": "lc_e92d76cc-da64-45a8-82a3-3fdcc559f8b8", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/5b171f104797efde','{"messages": [{"content": "Write note 19", "type": "human", "id": "lc_9905b933-a167-4410-ad30-69400e3a332c"}, {"content": "plain", "type": "ai", "id": "lc_ec8a65e4-f1c3-4284-bf4d-cf38ae215644", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/f027798fba9f965f','{"messages": [{"content": "Write note 24", "type": "human", "id": "lc_83a29e43-b1a5-4432-b3fe-44e89ff86b25"}, {"content": "plain", "type": "ai", "id": "lc_5ab35873-3c03-458b-9465-0a920bc2832a", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/367371da3fe243b1','{"messages": [{"content": "Write note 27", "type": "human", "id": "lc_a28b8567-5449-4779-9642-358fce539f51"}, {"content": "plain", "type": "ai", "id": "lc_1b326988-5e2c-4e62-a1c0-2730671ab141", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','finding/001/000','{"id": "dd7b5a7a", "kind": "low_score", "summary": "The agent gave a wrong answer.", "round": 1, "traces": ["7c802be76fa12df5", "367371da3fe243b1", "76e9f065a96f4822", "90aa44d9b28ae421", "7dda26b31fe83543", "0c7aaf60831ace64", "d8bfbc6c40866e02", "822fe2082574b57f", "f027798fba9f965f", "fe55ba89d051e985", "beb6661b68ad30ba", "5b171f104797efde"]}');
INSERT INTO "results" VALUES('fb3495d4643696ad','patch/001/000001','{"cluster": "dd7b5a7a", "kind": "low_score", "rule": "Sign every note with your name.", "traces": ["7c802be76fa12df5", "367371da3fe243b1", "76e9f065a96f4822", "90aa44d9b28ae421", "7dda26b31fe83543", "0c7aaf60831ace64", "d8bfbc6c40866e02", "822fe2082574b57f", "f027798fba9f965f", "fe55ba89d051e985", "beb6661b68ad30ba", "5b171f104797efde"], "shown": ["367371da3fe243b1"], "round": 1, "by": "model", "refused": null}');
INSERT INTO "results" VALUES('fb3495d4643696ad','patch/001/000000','{"cluster": "dd7b5a7a", "kind": "low_score", "rule": "Sign every note with your name.", "traces": ["7c802be76fa12df5", "367371da3fe243b1", "76e9f065a96f4822", "90aa44d9b28ae421", "7dda26b31fe83543", "0c7aaf60831ace64", "d8bfbc6c40866e02", "822fe2082574b57f", "f027798fba9f965f", "fe55ba89d051e985", "beb6661b68ad30ba", "5b171f104797efde"], "shown": [], "round": 1, "by": "model", "refused": null}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rules/001','[{"text": "Sign every note with your name.", "clusters": ["dd7b5a7a"], "traces": ["7c802be76fa12df5", "367371da3fe243b1", "76e9f065a96f4822", "90aa44d9b28ae421", "7dda26b31fe83543", "0c7aaf60831ace64", "d8bfbc6c40866e02", "822fe2082574b57f", "f027798fba9f965f", "fe55ba89d051e985", "beb6661b68ad30ba", "5b171f104797efde"], "keeps": false}]');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/e843c3ef6bf952f0','{"messages": [{"content": "Write note 21", "type": "human", "id": "lc_5fa51283-d17a-4ccf-a421-26249d37f459"}, {"content": "signed", "type": "ai", "id": "lc_c2fc9be9-07bf-4ebd-87d0-9702e30e6e05", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/93cf3dc3afef94e9','{"messages": [{"content": "Write note 27", "type": "human", "id": "lc_93838378-1e0c-406c-9ee7-671d91d9c079"}, {"content": "signed", "type": "ai", "id": "lc_cd193b86-f0a9-4858-a766-cb2c599056dd", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/36a5f08e94899dd6','{"messages": [{"content": "Write note 8", "type": "human", "id": "lc_fbec7fb4-6b97-4c69-8dae-8d659592681d"}, {"content": "signed", "type": "ai", "id": "lc_c45e895c-b3f8-477b-9adf-f7797bbd46e4", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','entrant/001/d4a2eb95','{"id": "d4a2eb95", "origin": "rules", "round": 1, "text": "---\nname: notes\ndescription: Write notes.\nmetadata:\n  version: ''2''\n  evolved_from: ''1''\n  parent: 7c20dcf556f72451\n---\n\nWrite short notes.\n\n## Rules\n\n- Sign every note with your name.\n", "added": ["Sign every note with your name."], "removed": [], "scores": {"n21": 1.0, "n27": 1.0, "n8": 1.0, "n13": 1.0, "n22": 1.0, "n2": 1.0, "n4": 1.0, "n25": 1.0, "n24": 1.0, "n15": 1.0, "n20": 1.0, "n19": 1.0}, "holder": 0.0, "fate": "won", "tokens": 851}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/04dd5be29e69cdfa','{"messages": [{"content": "Write note 13", "type": "human", "id": "lc_1ded54af-6b66-45d4-96bd-52f38bf771a7"}, {"content": "signed", "type": "ai", "id": "lc_97bdb506-73a3-45b1-9f6f-fba8d113d7de", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/0ff96835c42b828c','{"messages": [{"content": "Write note 2", "type": "human", "id": "lc_13a4b87a-2aff-41d7-9a33-91c7e8947a6d"}, {"content": "signed", "type": "ai", "id": "lc_b71f8e80-984e-4491-85b9-b0ccfed2573e", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/606666f56620561a','{"messages": [{"content": "Write note 22", "type": "human", "id": "lc_c715b5e8-31bd-436f-bda9-ea26aa4967dd"}, {"content": "signed", "type": "ai", "id": "lc_302b5bbd-7b2f-4842-a546-e3c49c226b79", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/cee4a957e6ef0a19','{"messages": [{"content": "Write note 4", "type": "human", "id": "lc_ace38ed3-ead4-485d-9fd4-04047993598e"}, {"content": "signed", "type": "ai", "id": "lc_fd989d8f-4ed9-4e3d-bf58-302619f4ac48", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/155ddd18a4882f6d','{"messages": [{"content": "Write note 25", "type": "human", "id": "lc_07aa3104-99d9-4999-a315-4852681a4ea2"}, {"content": "signed", "type": "ai", "id": "lc_c0e4c5aa-208a-4a6c-867d-8524dd1aa2ca", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/ead02a78c24a6169','{"messages": [{"content": "Write note 24", "type": "human", "id": "lc_97dbdcb2-edd6-4fdb-9763-4134142e19a1"}, {"content": "signed", "type": "ai", "id": "lc_168dab28-4785-4bf7-8da0-5891afdb6f47", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/0a75121c21fe727d','{"messages": [{"content": "Write note 15", "type": "human", "id": "lc_1098d185-5d9a-42a2-a160-a4657848b3c8"}, {"content": "signed", "type": "ai", "id": "lc_043e64a5-0869-4be8-bb93-bda8b3fad4ab", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/b4274fe3379cdb18','{"messages": [{"content": "Write note 19", "type": "human", "id": "lc_7520fe35-f30d-40b0-8b5b-25ae309e0992"}, {"content": "signed", "type": "ai", "id": "lc_4eb95bbb-d320-4b11-909c-298db6df147a", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/ad0e818828c10614','{"messages": [{"content": "Write note 20", "type": "human", "id": "lc_b6eea64d-a33e-41e5-8851-cf328b87854b"}, {"content": "signed", "type": "ai", "id": "lc_444b0242-4205-403c-8b8b-0413d8664df7", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/e0916f59437a89b8','{"messages": [{"content": "Write note 11", "type": "human", "id": "lc_c61ed032-3961-4bb9-94a1-b1cbb2677e06"}, {"content": "signed", "type": "ai", "id": "lc_98d57c4d-3ca5-44dd-8a07-9d06841ed296", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/796f73eb50c302b5','{"messages": [{"content": "Write note 6", "type": "human", "id": "lc_68dc7285-a6ee-4564-a9a8-9badc7ede152"}, {"content": "signed", "type": "ai", "id": "lc_72071f75-bd33-4967-9450-f51ee8eeeee1", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/28b2e18f91ecaa29','{"messages": [{"content": "Write note 1", "type": "human", "id": "lc_588b4e04-eee5-4510-abe9-b357d303b710"}, {"content": "signed", "type": "ai", "id": "lc_f95abe69-9328-4163-a761-6d7b51316299", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/19e17ace35bfc445','{"messages": [{"content": "Write note 23", "type": "human", "id": "lc_efc12010-1f04-4df9-99e4-a031a4aef162"}, {"content": "signed", "type": "ai", "id": "lc_71730236-338e-4bf3-a4d6-f12d8dd87a3b", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/6008745a24fc66cb','{"messages": [{"content": "Write note 9", "type": "human", "id": "lc_e00fbfdf-6df3-4c51-82ed-c80f2c883e26"}, {"content": "signed", "type": "ai", "id": "lc_5328cb47-c187-4a74-ad24-7b643b286a68", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/f075fe10a15e6ec2','{"messages": [{"content": "Write note 16", "type": "human", "id": "lc_ff5387e6-b6df-492c-b484-9b1b06c81894"}, {"content": "signed", "type": "ai", "id": "lc_cfd771d7-2c56-4cae-9bbb-4bb678a608e0", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/d18984452d34c663','{"messages": [{"content": "Write note 28", "type": "human", "id": "lc_670d1f9d-3d2d-4085-b33c-9578f5a71538"}, {"content": "signed", "type": "ai", "id": "lc_0e1c9a4e-5e1e-4faf-9670-903f67ba76f7", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/f5cf05b31eb60a5d','{"messages": [{"content": "Write note 12", "type": "human", "id": "lc_0706f0ab-fea5-4521-bac6-f7d49605f6a8"}, {"content": "signed", "type": "ai", "id": "lc_d3c177af-f6ec-4ff5-9543-2d00f21af1ea", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','proven','[]');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/3bc0156463b38f04','{"messages": [{"content": "Write note 3", "type": "human", "id": "lc_047b094d-3dc6-40e2-91e5-476737c83a0d"}, {"content": "plain", "type": "ai", "id": "lc_f70080d5-91fe-4803-b6d2-c18bed18f149", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/a048b670371d4867','{"messages": [{"content": "Write note 26", "type": "human", "id": "lc_064d33bb-a666-4f55-aad6-9bc03686eec0"}, {"content": "plain", "type": "ai", "id": "lc_49a5a25f-8c02-4682-b0fd-a7b5fd7a7380", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/9b3f088b797d4390','{"messages": [{"content": "Write note 7", "type": "human", "id": "lc_a34a5b54-8da7-4ae9-ace8-e61129c7c1c6"}, {"content": "plain", "type": "ai", "id": "lc_4850df1b-cda0-42a1-8b1f-ec5fa3607495", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/d138f4125a5e6d75','{"messages": [{"content": "Write note 3", "type": "human", "id": "lc_683004d5-8e35-4c3c-9d88-962be2c8a2df"}, {"content": "signed", "type": "ai", "id": "lc_ff35bc4d-e3ce-48e6-87db-3c68892d8235", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/70d26f9255a85ee4','{"messages": [{"content": "Write note 18", "type": "human", "id": "lc_2655335e-8084-4775-b027-fbf5945f243f"}, {"content": "signed", "type": "ai", "id": "lc_b05dcbd8-9a52-4619-9d92-39f0bdd8bedc", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/24ead6e4cdfda562','{"messages": [{"content": "Write note 29", "type": "human", "id": "lc_ed88e562-6e59-479b-9ba6-112dd5fdaa4a"}, {"content": "signed", "type": "ai", "id": "lc_895f3a41-2890-4086-9f46-5dfb11dc9214", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/c7f276ec571880dd','{"messages": [{"content": "Write note 14", "type": "human", "id": "lc_60df9f14-933e-4323-a3df-8d27bb8db397"}, {"content": "signed", "type": "ai", "id": "lc_9a2c351e-a784-480f-84b1-e67c5e1be926", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/4faacf3329f9414a','{"messages": [{"content": "Write note 18", "type": "human", "id": "lc_b5bdf24d-8749-465e-948e-825ade0f7fb6"}, {"content": "plain", "type": "ai", "id": "lc_bf25246f-01c3-4479-bbc1-e0f1b113ac08", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/883bf84c2bbf7e3b','{"messages": [{"content": "Write note 29", "type": "human", "id": "lc_5801e0db-8864-41e2-a5d2-b3769fec9e2b"}, {"content": "plain", "type": "ai", "id": "lc_6c7d1912-91f8-4149-92d3-71bd33cfdf7b", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/76f223d0942a663e','{"messages": [{"content": "Write note 5", "type": "human", "id": "lc_82ec89fe-7883-4d5f-843e-1025592bac1e"}, {"content": "signed", "type": "ai", "id": "lc_b2cccac1-d197-450f-91e6-d7be12ba98f4", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/2726624c4d3f8022','{"messages": [{"content": "Write note 17", "type": "human", "id": "lc_8a9ab025-4cbb-4963-89a2-8164ca3d0799"}, {"content": "plain", "type": "ai", "id": "lc_a8f1800e-5e1e-4c31-bf9b-a886ec2df423", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/8e4fb4a5d4db4046','{"messages": [{"content": "Write note 7", "type": "human", "id": "lc_f1725812-a54b-4809-b93e-3aeeab96b598"}, {"content": "signed", "type": "ai", "id": "lc_b992818c-c5bd-48a0-a6e4-5a280c3cb772", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/2590d687ddbd57da','{"messages": [{"content": "Write note 10", "type": "human", "id": "lc_15fe6ad2-ef56-431e-ba58-ba20086bab13"}, {"content": "signed", "type": "ai", "id": "lc_364eaeb5-d4c3-4935-b433-91a4dbf6a72d", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/37790c779783b618','{"messages": [{"content": "Write note 0", "type": "human", "id": "lc_1036c89a-302f-436c-b668-0171018c04ec"}, {"content": "plain", "type": "ai", "id": "lc_7a17e2dc-e712-4d5e-ad5c-799aa2eb2044", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/c5ea6502776f17e9','{"messages": [{"content": "Write note 14", "type": "human", "id": "lc_3a80301b-d00c-4733-9149-a25ca776aaad"}, {"content": "plain", "type": "ai", "id": "lc_7f1a0fb6-ae0f-440a-8161-bbd54987a8ab", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/c1b703887f4446aa','{"messages": [{"content": "Write note 0", "type": "human", "id": "lc_5a5adcfb-1f96-4e06-996e-9b027ecc713f"}, {"content": "signed", "type": "ai", "id": "lc_57507e7a-6587-48c7-a265-6fd57e883bb6", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/ad7949bbf50479cb','{"messages": [{"content": "Write note 5", "type": "human", "id": "lc_30d873cc-a490-414c-8146-083d37b13c81"}, {"content": "plain", "type": "ai", "id": "lc_3e1c38c1-5633-4110-a7d9-084692838d54", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/4122d55d697fa9da','{"messages": [{"content": "Write note 17", "type": "human", "id": "lc_cb137764-091a-4032-86f0-0bff6e1572b1"}, {"content": "signed", "type": "ai", "id": "lc_d55f4bbb-77a7-4b42-b04d-af08b5df24d5", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/c02a44dc92abe8f0','{"messages": [{"content": "Write note 26", "type": "human", "id": "lc_6ab56396-5865-4683-affd-cc5679fa05f3"}, {"content": "signed", "type": "ai", "id": "lc_946d4e9b-bd8d-42e6-bf35-4173b0296430", "tool_calls": []}], "note": "", "error": null, "score": 1.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','rollout/acfa5953e581087a','{"messages": [{"content": "Write note 10", "type": "human", "id": "lc_f5da3b84-0750-4d9c-9a15-d465e14d379c"}, {"content": "plain", "type": "ai", "id": "lc_f534e246-53b3-45b1-9a41-2530be664fba", "tool_calls": []}], "note": "Expected: signed", "error": null, "score": 0.0}');
INSERT INTO "results" VALUES('fb3495d4643696ad','test','{"verdict": "improved", "reason": "+100 points on 10 cases (p = 0.00098)", "gain": {"pairs": 10, "before": 0.0, "after": 1.0, "wins": 10, "losses": 0, "interval": [0.5666160179802608, 1.0], "p_value": 0.0009765625}, "slices": {}, "regressions": []}');
INSERT INTO "results" VALUES('fb3495d4643696ad','note/stopped','"The search ended because no case that was tried still fails."');
INSERT INTO "results" VALUES('eacb7bf987bb59d5','order','{"task": {"goal": "Write a letter.", "id": null, "background": "", "constraints": [], "reference_files": [], "subtasks": [{"text": "Write a.txt", "criteria": [], "verify": [], "done": false}], "criteria": [], "verify": ["cat a.txt"], "protect": [], "editable": [], "priority": "medium", "depends_on": [], "max_attempts": 3, "skill": "letters"}, "workspace": "/srv/example/project", "options": {"planner": null, "reviewer": null, "executor": null, "auditor": null, "stronger": null, "sandbox": "auto", "image": "python:3.12-slim", "readable": [], "network": false, "command_timeout": 300.0, "steps": 40, "tokens": 5000000, "seconds": 7200.0, "package": true}, "scope": {"app": null, "user_id": null}}');
INSERT INTO "results" VALUES('eacb7bf987bb59d5','uncommitted','[]');
INSERT INTO "results" VALUES('eacb7bf987bb59d5','seconds','0.16642961200341233');
INSERT INTO "results" VALUES('eacb7bf987bb59d5','attempt/0874f35c6deb44e4b5972e486ea31e96','{"subtask": "Write a.txt", "number": 1, "tree": "2e81171448eb9f2ee3821e3d447aa6b2fe3ddba1", "stronger": false, "summary": "All done, and every test passes.", "calls": ["write_file {\"path\": \"a.txt\", \"content\": \"hello\\n\"}"], "diff": "new file mode 100644\n--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1 @@\n+hello", "ignored": [], "commands": [{"command": "cat a.txt", "code": 0, "output": "hello\n", "seconds": 0.007730545999947935}], "verdict": "passed", "feedback": "", "began": 1798914902.082761, "ended": 1798914902.174956}');
INSERT INTO "results" VALUES('eacb7bf987bb59d5','bundle/6eda61e050cb7daf','{"scripts/a.txt": ["aGVsbG8K", false]}');
CREATE TABLE revisions (
	id TEXT NOT NULL, 
	skill_id TEXT NOT NULL, 
	parent_id TEXT, 
	number INTEGER, 
	action TEXT NOT NULL, 
	source TEXT NOT NULL, 
	status TEXT NOT NULL, 
	withdrawn BOOLEAN NOT NULL, 
	provisional BOOLEAN NOT NULL, 
	score DOUBLE, 
	digest TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	decided_at DOUBLE, 
	decided_by TEXT, 
	note TEXT NOT NULL, 
	findings JSON NOT NULL, 
	edits JSON NOT NULL, 
	description TEXT NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(skill_id) REFERENCES skills (id)
);
INSERT INTO "revisions" VALUES('7c20dcf556f72451','e0ffbf34362d5c45',NULL,1,'create','file','archived',0,0,NULL,'7319f61064448493',1.7989149012393963337e+09,NULL,NULL,'','[]','[]','Write notes.','---
name: notes
description: Write notes.
---

Write short notes.
');
INSERT INTO "revisions" VALUES('abe388e0784d41a9','e0ffbf34362d5c45','7c20dcf556f72451',2,'update','evolve','active',0,1,NULL,'7d2f1ff732a7dc30',1.79891490195438814164e+09,NULL,NULL,'','[]','[{"op": "add_rule", "section": "", "target": "", "text": "Sign every note with your name."}]','Write notes.','---
name: notes
description: Write notes.
metadata:
  version: ''2''
  evolved_from: ''1''
  parent: 7c20dcf556f72451
---

Write short notes.

## Rules

- Sign every note with your name.
');
INSERT INTO "revisions" VALUES('6eda61e050cb7daf','b8733da2fd43ec57',NULL,1,'create','build','active',0,1,NULL,'2a01b0b8c89e14a9',1.79891490242321300504e+09,NULL,NULL,'','[]','[]','Ready-made files for this goal: Write a letter.','---
name: letters
description: ''Ready-made files for this goal: Write a letter.''
---

Write a letter.

## Files

- `scripts/a.txt`

## What they do

- Write a.txt

## Verify

In `scripts/`, run:

```sh
cat a.txt
```
');
INSERT INTO "revisions" VALUES('d336a82eed4a733c','a2f33e928e04c764',NULL,1,'create','learn','active',0,1,NULL,'60a3bcc12cb37982',1.79891490253296065324e+09,NULL,NULL,'','[]','[{"op": "add_rule", "section": "", "target": "", "text": "When calling track_parcel, write code as \"PX-<code>\"."}]','Use when asked to track a parcel.','---
name: track-parcels
description: Use when asked to track a parcel.
metadata:
  tools: track_parcel
---

## Rules

- When calling track_parcel, write code as "PX-<code>".
');
INSERT INTO "revisions" VALUES('fd6d61b7bf587ad5','616a74b6ab648f4e',NULL,1,'create','curate','active',0,1,NULL,'92a1034453799e68',1.79891490269178628918e+09,NULL,NULL,'','[]','[]','Use for requests that need find_member, get_loan, get_book. They speak of: books loan card.','---
name: find-member-get-book
description: ''Use for requests that need find_member, get_loan, get_book. They speak of: books loan card.''
metadata:
  tools: find_member get_book get_loan
  skillgrove-recipe: |
    {"inputs": {"card": "string"}, "steps": [
      {"id": "find_member", "tool": "find_member", "args": {"card": {"input": "card"}}},
      {"id": "get_loan", "tool": "get_loan", "each": "find_member/loans/*", "args": {"loan_id": {"result": "find_member/loans/*", "type": "string"}}},
      {"id": "get_book", "tool": "get_book", "each": "get_loan/*", "args": {"isbn": {"result": "get_loan/*/book/isbn", "type": "string"}}}
    ]}
---

## Rules

- Call find_member, then get_loan with each of the loans, then get_book with each of the isbn.
');
INSERT INTO "revisions" VALUES('6c918a4f62fe1ea5','cf1bc39c9d6d3f8b',NULL,NULL,'create','learn','rejected',0,1,NULL,'fac0d371e2f57061',1.79891490277887463569e+09,NULL,NULL,'','[{"gate": "spec", "reason": "the run has no track_parcel", "status": "rejected", "mendable": true, "shadowed": false}]','[{"op": "add_rule", "section": "", "target": "", "text": "When calling track_parcel, write code as \"PX-<code>\"."}]','Use when asked to track a parcel.','---
name: track-parcels
description: Use when asked to track a parcel.
metadata:
  tools: find_member get_book get_loan
---

## Rules

- When calling track_parcel, write code as "PX-<code>".
');
INSERT INTO "revisions" VALUES('6ee0bcd7674d10ad','cf1bc39c9d6d3f8b',NULL,NULL,'create','learn','rejected',0,1,NULL,'fac0d371e2f57061',1.7989149028136601448e+09,NULL,NULL,'','[{"gate": "spec", "reason": "the run has no track_parcel", "status": "rejected", "mendable": true, "shadowed": false}]','[{"op": "add_rule", "section": "", "target": "", "text": "When calling track_parcel, write code as \"PX-<code>\"."}]','Use when asked to track a parcel.','---
name: track-parcels
description: Use when asked to track a parcel.
metadata:
  tools: find_member get_book get_loan
---

## Rules

- When calling track_parcel, write code as "PX-<code>".
');
INSERT INTO "revisions" VALUES('85cee91a5b5e1d95','cf1bc39c9d6d3f8b',NULL,NULL,'create','learn','rejected',0,1,NULL,'fac0d371e2f57061',1.79891490284572076793e+09,NULL,NULL,'','[{"gate": "spec", "reason": "the run has no track_parcel", "status": "rejected", "mendable": true, "shadowed": false}]','[{"op": "add_rule", "section": "", "target": "", "text": "When calling track_parcel, write code as \"PX-<code>\"."}]','Use when asked to track a parcel.','---
name: track-parcels
description: Use when asked to track a parcel.
metadata:
  tools: find_member get_book get_loan
---

## Rules

- When calling track_parcel, write code as "PX-<code>".
');
INSERT INTO "revisions" VALUES('ad013d070450915f','cf1bc39c9d6d3f8b',NULL,NULL,'create','learn','rejected',0,1,NULL,'fac0d371e2f57061',1.79891490289153981206e+09,NULL,NULL,'','[{"gate": "spec", "reason": "the run has no track_parcel", "status": "rejected", "mendable": true, "shadowed": false}]','[{"op": "add_rule", "section": "", "target": "", "text": "When calling track_parcel, write code as \"PX-<code>\"."}]','Use when asked to track a parcel.','---
name: track-parcels
description: Use when asked to track a parcel.
metadata:
  tools: find_member get_book get_loan
---

## Rules

- When calling track_parcel, write code as "PX-<code>".
');
INSERT INTO "revisions" VALUES('b4919e483a336759','cf1bc39c9d6d3f8b',NULL,NULL,'create','learn','rejected',0,1,NULL,'fac0d371e2f57061',1.79891490292470717432e+09,NULL,NULL,'','[{"gate": "spec", "reason": "the run has no track_parcel", "status": "rejected", "mendable": true, "shadowed": false}]','[{"op": "add_rule", "section": "", "target": "", "text": "When calling track_parcel, write code as \"PX-<code>\"."}]','Use when asked to track a parcel.','---
name: track-parcels
description: Use when asked to track a parcel.
metadata:
  tools: find_member get_book get_loan
---

## Rules

- When calling track_parcel, write code as "PX-<code>".
');
INSERT INTO "revisions" VALUES('5647af6e05ded50a','cf1bc39c9d6d3f8b',NULL,NULL,'create','learn','rejected',0,1,NULL,'fac0d371e2f57061',1.79891490295866537094e+09,NULL,NULL,'','[{"gate": "spec", "reason": "the run has no track_parcel", "status": "rejected", "mendable": true, "shadowed": false}]','[{"op": "add_rule", "section": "", "target": "", "text": "When calling track_parcel, write code as \"PX-<code>\"."}]','Use when asked to track a parcel.','---
name: track-parcels
description: Use when asked to track a parcel.
metadata:
  tools: find_member get_book get_loan
---

## Rules

- When calling track_parcel, write code as "PX-<code>".
');
INSERT INTO "revisions" VALUES('855fa45ea62968f1','cf1bc39c9d6d3f8b',NULL,NULL,'create','learn','rejected',0,1,NULL,'fac0d371e2f57061',1.7989149030240066051e+09,NULL,NULL,'','[{"gate": "spec", "reason": "the run has no track_parcel", "status": "rejected", "mendable": true, "shadowed": false}]','[{"op": "add_rule", "section": "", "target": "", "text": "When calling track_parcel, write code as \"PX-<code>\"."}]','Use when asked to track a parcel.','---
name: track-parcels
description: Use when asked to track a parcel.
metadata:
  tools: find_member get_book get_loan
---

## Rules

- When calling track_parcel, write code as "PX-<code>".
');
INSERT INTO "revisions" VALUES('ccbeb6f07335cd57','cf1bc39c9d6d3f8b',NULL,NULL,'create','learn','rejected',0,1,NULL,'fac0d371e2f57061',1.79891490306532239908e+09,NULL,NULL,'','[{"gate": "spec", "reason": "the run has no track_parcel", "status": "rejected", "mendable": true, "shadowed": false}]','[{"op": "add_rule", "section": "", "target": "", "text": "When calling track_parcel, write code as \"PX-<code>\"."}]','Use when asked to track a parcel.','---
name: track-parcels
description: Use when asked to track a parcel.
metadata:
  tools: find_member get_book get_loan
---

## Rules

- When calling track_parcel, write code as "PX-<code>".
');
INSERT INTO "revisions" VALUES('de26249872b722c8','cf1bc39c9d6d3f8b',NULL,NULL,'create','learn','rejected',0,1,NULL,'fac0d371e2f57061',1.79891490310498833654e+09,NULL,NULL,'','[{"gate": "spec", "reason": "the run has no track_parcel", "status": "rejected", "mendable": true, "shadowed": false}]','[{"op": "add_rule", "section": "", "target": "", "text": "When calling track_parcel, write code as \"PX-<code>\"."}]','Use when asked to track a parcel.','---
name: track-parcels
description: Use when asked to track a parcel.
metadata:
  tools: find_member get_book get_loan
---

## Rules

- When calling track_parcel, write code as "PX-<code>".
');
INSERT INTO "revisions" VALUES('5425ba50c332add8','487648455c4abe7c',NULL,1,'create','graph','active',0,1,NULL,'08d0eff11ec33cbf',1.79891490312974667545e+09,NULL,NULL,'','[]','[]','Brew a pot of green tea.','---
name: brew-tea
description: Brew a pot of green tea.
---

- Let the water cool first.
');
INSERT INTO "revisions" VALUES('5f5ae28a57d0fc48','12f5a08067cb8e8a',NULL,NULL,'create','graph','pending_approval',0,1,NULL,'af8e29b1934ee1cf',1.79891490329386353488e+09,NULL,NULL,'','[{"gate": "human", "reason": "every change needs approval", "status": "pending_approval", "mendable": false, "shadowed": false}]','[]','Fold a paper map.','---
name: fold-maps
description: Fold a paper map.
---

- Follow the creases.
');
CREATE TABLE runs (
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	scope TEXT NOT NULL, 
	thread_id TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	outcome TEXT, 
	report TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "runs" VALUES('fb3495d4643696ad','evolve','notes','','fb3495d4643696ad',1.79891490140326356893e+09,1.79891490199392104151e+09,'improved','{"run_id": "fb3495d4643696ad", "name": "notes", "verdict": "improved", "reason": "+100 points on 10 cases (p = 0.00098)", "before": "---\nname: notes\ndescription: Write notes.\n---\n\nWrite short notes.\n", "after": "---\nname: notes\ndescription: Write notes.\nmetadata:\n  version: ''2''\n  evolved_from: ''1''\n  parent: 7c20dcf556f72451\n---\n\nWrite short notes.\n\n## Rules\n\n- Sign every note with your name.\n", "gain": {"pairs": 10, "before": 0.0, "after": 1.0, "wins": 10, "losses": 0, "interval": [0.5666160179802608, 1.0], "p_value": 0.0009765625}, "slices": {}, "regressions": [], "findings": [{"id": "dd7b5a7a", "kind": "low_score", "summary": "The agent gave a wrong answer.", "round": 1, "traces": ["7c802be76fa12df5", "367371da3fe243b1", "76e9f065a96f4822", "90aa44d9b28ae421", "7dda26b31fe83543", "0c7aaf60831ace64", "d8bfbc6c40866e02", "822fe2082574b57f", "f027798fba9f965f", "fe55ba89d051e985", "beb6661b68ad30ba", "5b171f104797efde"]}], "patches": [{"cluster": "dd7b5a7a", "kind": "low_score", "rule": "Sign every note with your name.", "traces": ["7c802be76fa12df5", "367371da3fe243b1", "76e9f065a96f4822", "90aa44d9b28ae421", "7dda26b31fe83543", "0c7aaf60831ace64", "d8bfbc6c40866e02", "822fe2082574b57f", "f027798fba9f965f", "fe55ba89d051e985", "beb6661b68ad30ba", "5b171f104797efde"], "shown": [], "round": 1, "by": "model", "refused": null}, {"cluster": "dd7b5a7a", "kind": "low_score", "rule": "Sign every note with your name.", "traces": ["7c802be76fa12df5", "367371da3fe243b1", "76e9f065a96f4822", "90aa44d9b28ae421", "7dda26b31fe83543", "0c7aaf60831ace64", "d8bfbc6c40866e02", "822fe2082574b57f", "f027798fba9f965f", "fe55ba89d051e985", "beb6661b68ad30ba", "5b171f104797efde"], "shown": ["367371da3fe243b1"], "round": 1, "by": "model", "refused": null}], "rules": [{"text": "Sign every note with your name.", "clusters": ["dd7b5a7a"], "traces": ["7c802be76fa12df5", "367371da3fe243b1", "76e9f065a96f4822", "90aa44d9b28ae421", "7dda26b31fe83543", "0c7aaf60831ace64", "d8bfbc6c40866e02", "822fe2082574b57f", "f027798fba9f965f", "fe55ba89d051e985", "beb6661b68ad30ba", "5b171f104797efde"], "keeps": false}], "candidates": [{"id": "d4a2eb95", "origin": "rules", "round": 1, "text": "---\nname: notes\ndescription: Write notes.\nmetadata:\n  version: ''2''\n  evolved_from: ''1''\n  parent: 7c20dcf556f72451\n---\n\nWrite short notes.\n\n## Rules\n\n- Sign every note with your name.\n", "added": ["Sign every note with your name."], "removed": [], "scores": {"n21": 1.0, "n27": 1.0, "n8": 1.0, "n13": 1.0, "n22": 1.0, "n2": 1.0, "n4": 1.0, "n25": 1.0, "n24": 1.0, "n15": 1.0, "n20": 1.0, "n19": 1.0}, "holder": 0.0, "fate": "won", "tokens": 851}], "notes": ["The search ended because no case that was tried still fails."], "usage": {"calls": 3, "input_tokens": 785, "output_tokens": 66, "rollouts": 52, "seconds": 0.5372374580001633, "by_role": {"analyst": {"calls": 2, "input_tokens": 657, "output_tokens": 48}, "rewriter": {"calls": 1, "input_tokens": 128, "output_tokens": 18}, "rollout": {"calls": 0, "input_tokens": 0, "output_tokens": 0}}}, "budget": {"rollouts": 1000, "tokens": 5000000, "seconds": 3600.0}, "revision_id": "abe388e0784d41a9", "status": "active", "waits_for": []}');
INSERT INTO "runs" VALUES('eacb7bf987bb59d5','build','Write a letter.','','job-eacb7bf987bb59d5',1.79891490203409719472e+09,1.79891490226090312006e+09,'completed','{"task_id": "eacb7bf987bb59d5", "goal": "Write a letter.", "status": "completed", "reason": "1 commands pass. 1 files changed.", "workspace": "/srv/example/project", "subtasks": [{"text": "Write a.txt", "criteria": ["The file is there."], "verify": [], "state": "accepted", "attempts": [{"subtask": "Write a.txt", "number": 1, "tree": "2e81171448eb9f2ee3821e3d447aa6b2fe3ddba1", "stronger": false, "summary": "All done, and every test passes.", "calls": ["write_file {\"path\": \"a.txt\", \"content\": \"hello\\n\"}"], "diff": "new file mode 100644\n--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1 @@\n+hello", "ignored": [], "commands": [{"command": "cat a.txt", "code": 0, "output": "hello\n", "seconds": 0.007730545999947935}], "verdict": "passed", "feedback": "", "began": 1798914902.082761, "ended": 1798914902.174956}]}], "reviews": [{"subtask": "Write a.txt", "verdict": "approve", "feedback": "Keep it plain.", "at": 1798914902.079762}], "final_check": [{"command": "cat a.txt", "code": 0, "output": "hello\n", "seconds": 0.007292402999155456}], "files": ["a.txt"], "diff": "new file mode 100644\n--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1 @@\n+hello", "delivered": true, "patch": null, "question": null, "skill": "letters", "revision_id": "6eda61e050cb7daf", "notes": [], "usage": {"calls": 4, "input_tokens": 891, "output_tokens": 100, "rollouts": 0, "seconds": 0.1627741070042248, "by_role": {"auditor": {"calls": 1, "input_tokens": 276, "output_tokens": 21}, "executor": {"calls": 2, "input_tokens": 384, "output_tokens": 50}, "plan_reviewer": {"calls": 1, "input_tokens": 231, "output_tokens": 29}}}}');
CREATE TABLE skills (
	id TEXT NOT NULL, 
	scope TEXT NOT NULL, 
	name TEXT NOT NULL, 
	active_id TEXT, 
	last_id TEXT, 
	description TEXT NOT NULL, 
	by_person BOOLEAN NOT NULL, 
	pinned BOOLEAN NOT NULL, 
	origin TEXT, 
	stamp TEXT, 
	version INTEGER NOT NULL, 
	changed_at DOUBLE NOT NULL, 
	used_at DOUBLE, 
	compared BOOLEAN NOT NULL, 
	flags JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "skills" VALUES('e0ffbf34362d5c45','','notes','abe388e0784d41a9','abe388e0784d41a9','Write notes.',1,0,'/srv/example/own/notes/SKILL.md',NULL,2,1.79891490195544266703e+09,NULL,0,'[]');
INSERT INTO "skills" VALUES('b8733da2fd43ec57','','letters','6eda61e050cb7daf','6eda61e050cb7daf','Ready-made files for this goal: Write a letter.',0,0,NULL,NULL,3,1.7989149024264955521e+09,NULL,0,'[]');
INSERT INTO "skills" VALUES('a2f33e928e04c764','[null, "ana"]','track-parcels','d336a82eed4a733c','d336a82eed4a733c','Use when asked to track a parcel.',0,0,NULL,NULL,4,1.79891490253547501566e+09,NULL,0,'[]');
INSERT INTO "skills" VALUES('616a74b6ab648f4e','','find-member-get-book','fd6d61b7bf587ad5','fd6d61b7bf587ad5','Use for requests that need find_member, get_loan, get_book. They speak of: books loan card.',0,0,NULL,NULL,5,1.79891490269262504576e+09,NULL,0,'[]');
INSERT INTO "skills" VALUES('cf1bc39c9d6d3f8b','','track-parcels',NULL,NULL,'',0,0,NULL,NULL,0,0.0,NULL,0,'[]');
INSERT INTO "skills" VALUES('487648455c4abe7c','','brew-tea','5425ba50c332add8','5425ba50c332add8','Brew a pot of green tea.',0,0,NULL,NULL,7,1.79891490313050246238e+09,1.79891490326941680911e+09,1,'[]');
INSERT INTO "skills" VALUES('12f5a08067cb8e8a','','fold-maps',NULL,NULL,'',0,0,NULL,NULL,0,0.0,NULL,0,'[]');
CREATE TABLE spend (
	id TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	role TEXT NOT NULL, 
	subject_id TEXT NOT NULL, 
	skill_id TEXT, 
	calls INTEGER NOT NULL, 
	daily BOOLEAN NOT NULL, 
	input_tokens INTEGER NOT NULL, 
	output_tokens INTEGER NOT NULL, 
	reply TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "spend" VALUES('e98735577c0e4ab9a09cff9ea0e64710',1.7989149014230387211e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('143e3342246d462a8c5ddb23690100e8',1.79891490142820668221e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('8d5fbaedbe0c4b18b229e94cff91f189',1.79891490143503808975e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('c7ba00c7a7fd481cb7038673fc44d08a',1.79891490143911886214e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('ade951b16ee147e48b416ca369e4ca5d',1.79891490144328474991e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('ee4c5c3374b042ce90b3e3d35dca3563',1.79891490144643163675e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('7d968bcc7f324e49b30c64b96f0bb3c3',1.79891490144783544537e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('6ebc47aa19b8428689a7022bae6c4f02',1.79891490145074200634e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('862b1718fc394bebafa710e32c90030b',1.79891490145368552209e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('ad711b765dc941dfbf4674ff3cfea143',1.79891490145748901368e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('faf6c4ecd3fb47d882ca0e961d39a8ce',1.79891490146152925491e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('12c2d899adfa4099ba3e3d4889fde7fe',1.79891490146486806873e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('475532966b1a71e0859d999a',1.79891490149228358268e+09,'analyst','fb3495d4643696ad','e0ffbf34362d5c45',1,0,310,24,'{"rule":"Sign every note with your name."}');
INSERT INTO "spend" VALUES('1b35934ea9b896054e7572e3',1.79891490149199652671e+09,'analyst','fb3495d4643696ad','e0ffbf34362d5c45',1,0,347,24,'{"rule":"Sign every note with your name."}');
INSERT INTO "spend" VALUES('15de983d524945bc8b44efa36538c220',1.7989149015101292133e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('4ba26707822b45fba399be62d69c9e50',1.79891490151182675358e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('1b62d3cf26b64100bc5c697d4dc1d381',1.79891490151387834547e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('09dfb9effa4ec5baa8da5734',1.79891490152254295347e+09,'rewriter','fb3495d4643696ad','e0ffbf34362d5c45',1,0,128,18,'{"instructions":""}');
INSERT INTO "spend" VALUES('8cc14e0002ab428a92a76fc86882983e',1.79891490152989339825e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('0cc3596f79e54e69aeadc51925c9a382',1.79891490153395462031e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('ce18c95b089641b88a03783d69e11ac5',1.79891490154083347318e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('451de6aa1b4d4e5b8597621db055fbd2',1.79891490154200387003e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('25902682772243819002abe9be46181a',1.79891490154334211348e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('db48bf5fc6bb4f0fa33b3da60f3877ce',1.79891490154616069795e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('fd340032fee246b6bed4e8c2716b017f',1.7989149015475142002e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('023469a734d045368ec57feeb2daaf09',1.79891490155068612096e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('c17b9eefbddb484f92428b8b5f1256d8',1.79891490155147194861e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('4528d5ded1714a28bcb26010be56aa53',1.79891490156295657154e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('37d03c36166148518e63a2104b975158',1.79891490156929063793e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('00032c4837c249f7befd7ef38080c11f',1.79891490157069087029e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('b953e0fea4ec4de28e22c67aed14e918',1.79891490157214808467e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('e52d47aee79d4d47aede6756c6acabf9',1.79891490157562851902e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('0124e03757da43e2a79599e08506ebee',1.79891490157835078241e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('49c32790d4e1484ab05138b12ba48834',1.79891490157990646368e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('d508d5a6711e4491a3c5c3795726c216',1.79891490158248376846e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('96f8fba596894f54a703d94e56e49040',1.79891490159555482867e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('e82efcd458cf4274aef6c9fa30c777f6',1.79891490160047578814e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('68567208b7994b47bf866370a6fbaed7',1.79891490160146927832e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('d88d68d1afbe4afd9e280011549dcbc6',1.79891490160235285756e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('33b5f1f574c44f8a870c8871db1cc7f3',1.79891490160664558415e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('6e64c38d5ae44c80af55fcbfd522e2d4',1.79891490161305928228e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('3b9afca10e624115889d5b049dc5b829',1.79891490161635708806e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('4131f50122884520ae187b2234300ccf',1.79891490161762499814e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('cc2e1b299e464254a3c32bda9a9df939',1.79891490162002515794e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('8c7dae78b4e84a1fbcf62298da63b7e6',1.798914901622528553e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('04dc779abef848539fc3a600efa3c02d',1.7989149016244761944e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('c23dd2d67439413d9a1a804dd307f2ee',1.79891490162570238118e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('207755b3935a4f1d9987a163ed95da35',1.79891490162888479232e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('59d3401d4d644736b3a61fe2e4b8296e',1.79891490163099312784e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('5c2cad54ae2044f293df9467f8819e6e',1.7989149016328651905e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('a28de3903fd64933a799b909caa6d5d9',1.79891490163539028174e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('e6cadfb8e7ea4cdab7b18488e60ec2ec',1.79891490163626408581e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('59770e7aa10c4daba782981d502c2661',1.79891490163813590999e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('ef91125ef21e45329fd524a7e291761b',1.79891490163964438433e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('174d45c74afe4bcab0a07918e30dbba2',1.79891490164528656007e+09,'rollout','fb3495d4643696ad','e0ffbf34362d5c45',0,0,0,0,NULL);
INSERT INTO "spend" VALUES('18ecebb6847b1047bff9d0f8',1.79891490207624077791e+09,'plan_reviewer','eacb7bf987bb59d5',NULL,1,0,231,29,'{"verdict":"approve","instructions":"Keep it plain.","criteria":["The file is there."]}');
INSERT INTO "spend" VALUES('1ea9056ef2764c04b33618df6d32ce84',1.79891490212094259265e+09,'executor','eacb7bf987bb59d5',NULL,1,0,166,36,NULL);
INSERT INTO "spend" VALUES('ad75f86c5e9747049b85eef0b97ed919',1.79891490212493610377e+09,'executor','eacb7bf987bb59d5',NULL,1,0,218,14,NULL);
INSERT INTO "spend" VALUES('5b6f12e7f5d8519aee1fb97a',1.79891490217070055008e+09,'auditor','eacb7bf987bb59d5',NULL,1,0,276,21,'{"met":true,"unmet":0,"reason":"It is so.","read":""}');
INSERT INTO "spend" VALUES('07ebfe9f6faa0c0b58b5ffc7',1.79891490250347447395e+09,'cure','9bcb20e905500c6e','a2f33e928e04c764',1,1,380,67,NULL);
INSERT INTO "spend" VALUES('a17a287654354dadda3b4a07',1.79891490275841569894e+09,'reviewer','5a6337322e434da4','cf1bc39c9d6d3f8b',1,1,513,67,NULL);
INSERT INTO "spend" VALUES('ce269a73edc87c181e9a69a9',1.79891490279418087006e+09,'reviewer','5a6337322e434da4','cf1bc39c9d6d3f8b',1,1,528,67,NULL);
INSERT INTO "spend" VALUES('f355b9fdb52779aa0e3e06cd',1.79891490282818722725e+09,'reviewer','5a6337322e434da4','cf1bc39c9d6d3f8b',1,1,528,67,NULL);
INSERT INTO "spend" VALUES('364c65e36862caf263a228fd',1.79891490287277126315e+09,'reviewer','f592ea55a45199c5','cf1bc39c9d6d3f8b',1,1,466,67,NULL);
INSERT INTO "spend" VALUES('8b3adaceeedf217b92c6e865',1.79891490290737366677e+09,'reviewer','f592ea55a45199c5','cf1bc39c9d6d3f8b',1,1,481,67,NULL);
INSERT INTO "spend" VALUES('3fa03b0c82d10466516e8d24',1.79891490294110059739e+09,'reviewer','f592ea55a45199c5','cf1bc39c9d6d3f8b',1,1,481,67,NULL);
INSERT INTO "spend" VALUES('c9c28a97f1d4a77e799686b1',1.79891490299789118768e+09,'reviewer','8dfc0dc349aadd78','cf1bc39c9d6d3f8b',1,1,513,67,NULL);
INSERT INTO "spend" VALUES('0df32e6ffb6e35eda3a59855',1.79891490304545879365e+09,'reviewer','8dfc0dc349aadd78','cf1bc39c9d6d3f8b',1,1,528,67,NULL);
INSERT INTO "spend" VALUES('619f0e55713e4bf6b68cf098',1.79891490308626914029e+09,'reviewer','8dfc0dc349aadd78','cf1bc39c9d6d3f8b',1,1,528,67,NULL);
CREATE TABLE tasks (
	id TEXT NOT NULL, 
	name TEXT, 
	scope TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	needs JSON NOT NULL, 
	answer TEXT, 
	"order" JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "tasks" VALUES('eacb7bf987bb59d5',NULL,'','dfb921695e814eb2',1.79891490201597809787e+09,'[]',NULL,'{"task": {"goal": "Write a letter.", "id": null, "background": "", "constraints": [], "reference_files": [], "subtasks": [{"text": "Write a.txt", "criteria": [], "verify": [], "done": false}], "criteria": [], "verify": ["cat a.txt"], "protect": [], "editable": [], "priority": "medium", "depends_on": [], "max_attempts": 3, "skill": "letters"}, "workspace": "/srv/example/project", "options": {"planner": null, "reviewer": null, "executor": null, "auditor": null, "stronger": null, "sandbox": "auto", "image": "python:3.12-slim", "readable": [], "network": false, "command_timeout": 300.0, "steps": 40, "tokens": 5000000, "seconds": 7200.0, "package": true}, "scope": {"app": null, "user_id": null}}');
CREATE TABLE threads (
	id TEXT NOT NULL, 
	subject_id TEXT NOT NULL, 
	PRIMARY KEY (id, subject_id)
);
INSERT INTO "threads" VALUES('fb3495d4643696ad','abe388e0784d41a9');
INSERT INTO "threads" VALUES('job-eacb7bf987bb59d5','6eda61e050cb7daf');
INSERT INTO "threads" VALUES('t- Let the water cool first.{}','5425ba50c332add8');
INSERT INTO "threads" VALUES('waiting','5f5ae28a57d0fc48');
CREATE TABLE toolsets (
	id TEXT NOT NULL, 
	first_seen DOUBLE NOT NULL, 
	last_seen DOUBLE NOT NULL, 
	tools JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "toolsets" VALUES('f69a0687466fa4fd',1.79891490259523534776e+09,1.798914902640011549e+09,'{"find_member": ["card: string", true], "get_loan": ["loan_id: string", true], "get_book": ["isbn: string", true]}');
INSERT INTO "toolsets" VALUES('2925a7b520103070',1.79891490317446684833e+09,1.79891490317446684833e+09,'{}');
INSERT INTO "toolsets" VALUES('da9940e8e85ae937',1.79891490332961678506e+09,1.79891490332961678506e+09,'{"track_parcel": ["code: string", false]}');
CREATE TABLE traces (
	id TEXT NOT NULL, 
	scope TEXT NOT NULL, 
	thread_id TEXT, 
	created_at DOUBLE NOT NULL, 
	score DOUBLE, 
	served TEXT NOT NULL, 
	arms TEXT NOT NULL, 
	toolset TEXT NOT NULL, 
	tokens INTEGER, 
	uncounted BOOLEAN NOT NULL, 
	note TEXT NOT NULL, 
	run TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "traces" VALUES('9bcb20e905500c6e','[null, "ana"]',NULL,1.79891490246820664406e+09,NULL,'','','',NULL,0,'','{"error": null, "start": 0, "tools": {}, "directives": [], "guards": [], "messages": [{"content": "Track parcel 4821", "type": "human", "id": "lc_fa0f71ee-5ac4-40a3-8733-66e41eaa3188"}, {"content": "", "type": "ai", "id": "lc_9724446c-5b9b-4f40-999c-57bfd0da7338", "tool_calls": [{"name": "track_parcel", "args": {"code": "4821"}, "id": "call_75056b2bc5bd", "type": "tool_call"}]}, {"content": "Unknown code ''4821''. Codes start with PX-.", "type": "tool", "id": "lc_eca7b9ca-d2d3-44ae-aaf0-022f5fd9bf0a", "tool_call_id": "call_75056b2bc5bd", "status": "error"}, {"content": "", "type": "ai", "id": "lc_ae11989a-377d-4577-a4e0-b7be45fd9ec5", "tool_calls": [{"name": "track_parcel", "args": {"code": "PX-4821"}, "id": "call_6c2f85cb0554", "type": "tool_call"}]}, {"content": "{\"place\": \"depot\"}", "type": "tool", "id": "lc_5b343910-67c9-4787-b4bc-87e2fce136e9", "tool_call_id": "call_6c2f85cb0554", "status": "success"}, {"content": "Done.", "type": "ai", "id": "lc_1a310d82-6fb2-49f7-97b4-2fcbdae1343e", "tool_calls": []}]}');
INSERT INTO "traces" VALUES('5a6337322e434da4','',NULL,1.79891490259523534776e+09,NULL,'','','f69a0687466fa4fd',985,0,'','{"error": null, "start": 0, "tools": {"find_member": "Find a member by their card.", "get_book": "Get a book.", "get_loan": "Get a loan."}, "directives": [], "guards": [], "messages": [{"content": "Which books are on loan to card 101?", "type": "human", "id": "e6b134da-0735-4e4b-890e-f2157504312e"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a35-7376-ad48-b92d3a7d2aac-0", "tool_calls": [{"name": "find_member", "args": {"card": "101"}, "id": "call_7f1f46689b73", "type": "tool_call"}], "usage_metadata": {"input_tokens": 50, "output_tokens": 30, "total_tokens": 80}}, {"content": "{\"name\": \"Reader 101\", \"loans\": [\"L1010\", \"L1011\", \"L1012\"]}", "type": "tool", "id": "lc_02ccec9a-c02c-4433-b3e5-e017936ff38c", "tool_call_id": "call_7f1f46689b73", "status": "success"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a38-70ea-8198-1a165e244129-0", "tool_calls": [{"name": "get_loan", "args": {"loan_id": "L1010"}, "id": "call_c2990b82f99a", "type": "tool_call"}, {"name": "get_loan", "args": {"loan_id": "L1011"}, "id": "call_2ffbe13d4e2c", "type": "tool_call"}, {"name": "get_loan", "args": {"loan_id": "L1012"}, "id": "call_33c50132eec1", "type": "tool_call"}], "usage_metadata": {"input_tokens": 106, "output_tokens": 81, "total_tokens": 187}}, {"content": "{\"book\": {\"isbn\": 7070}, \"days_left\": 3}", "type": "tool", "id": "lc_99354473-564e-4572-a7b9-941ea7df6201", "tool_call_id": "call_c2990b82f99a", "status": "success"}, {"content": "{\"book\": {\"isbn\": 7077}, \"days_left\": 3}", "type": "tool", "id": "lc_9e3add1b-1ac8-4487-9e52-f27a21c917a4", "tool_call_id": "call_2ffbe13d4e2c", "status": "success"}, {"content": "{\"book\": {\"isbn\": 7084}, \"days_left\": 3}", "type": "tool", "id": "lc_299606db-823d-4ad5-a2cf-245edd5856aa", "tool_call_id": "call_33c50132eec1", "status": "success"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a3d-703a-8de9-d80a879109e9-0", "tool_calls": [{"name": "get_book", "args": {"isbn": "7070"}, "id": "call_215c7ed358af", "type": "tool_call"}, {"name": "get_book", "args": {"isbn": "7077"}, "id": "call_72512f902d3a", "type": "tool_call"}, {"name": "get_book", "args": {"isbn": "7084"}, "id": "call_7a46e2596c14", "type": "tool_call"}], "usage_metadata": {"input_tokens": 250, "output_tokens": 78, "total_tokens": 328}}, {"content": "{\"title\": \"Title 7070\"}", "type": "tool", "id": "lc_7e213e95-2cad-4f9d-8f23-c82a61d21ffd", "tool_call_id": "call_215c7ed358af", "status": "success"}, {"content": "{\"title\": \"Title 7077\"}", "type": "tool", "id": "lc_ed6a47ea-0aae-47ea-b4b5-023c0baf76b0", "tool_call_id": "call_72512f902d3a", "status": "success"}, {"content": "{\"title\": \"Title 7084\"}", "type": "tool", "id": "lc_2d7569f4-69af-40d2-afe0-6e6d9fd60f2d", "tool_call_id": "call_7a46e2596c14", "status": "success"}, {"content": "Title 7070; Title 7077; Title 7084", "type": "ai", "id": "lc_run--01a2d7af-0a42-723b-a661-9846d1b42098-0", "tool_calls": [], "usage_metadata": {"input_tokens": 376, "output_tokens": 14, "total_tokens": 390}}]}');
INSERT INTO "traces" VALUES('ae994f0e4f66318e','',NULL,1.79891490260577869416e+09,NULL,'','','f69a0687466fa4fd',605,0,'','{"error": null, "start": 0, "tools": {"find_member": "Find a member by their card.", "get_book": "Get a book.", "get_loan": "Get a loan."}, "directives": [], "guards": [], "messages": [{"content": "Which books are on loan to card 102?", "type": "human", "id": "690a0b9b-de63-4106-8547-a6df8aa3e939"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a48-74ff-afd6-a21c467e64fb-0", "tool_calls": [{"name": "find_member", "args": {"card": "102"}, "id": "call_93640b6a8538", "type": "tool_call"}], "usage_metadata": {"input_tokens": 50, "output_tokens": 30, "total_tokens": 80}}, {"content": "{\"name\": \"Reader 102\", \"loans\": [\"L1020\"]}", "type": "tool", "id": "lc_bc55a20c-1b91-4ff7-b41d-2199495bc65f", "tool_call_id": "call_93640b6a8538", "status": "success"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a4a-7509-a1ac-d115367ddba6-0", "tool_calls": [{"name": "get_loan", "args": {"loan_id": "L1020"}, "id": "call_d3014fa7b4cb", "type": "tool_call"}], "usage_metadata": {"input_tokens": 102, "output_tokens": 31, "total_tokens": 133}}, {"content": "{\"book\": {\"isbn\": 7140}, \"days_left\": 3}", "type": "tool", "id": "lc_5b34ecef-d026-4193-af7d-c8a8e0a06c7c", "tool_call_id": "call_d3014fa7b4cb", "status": "success"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a4b-7582-a4b1-5e76af6a948b-0", "tool_calls": [{"name": "get_book", "args": {"isbn": "7140"}, "id": "call_f5e00a957b3c", "type": "tool_call"}], "usage_metadata": {"input_tokens": 154, "output_tokens": 30, "total_tokens": 184}}, {"content": "{\"title\": \"Title 7140\"}", "type": "tool", "id": "lc_5cac253b-0d70-4d16-a466-7f10b5c93330", "tool_call_id": "call_f5e00a957b3c", "status": "success"}, {"content": "Title 7140", "type": "ai", "id": "lc_run--01a2d7af-0a4d-7117-9974-f025cc439730-0", "tool_calls": [], "usage_metadata": {"input_tokens": 200, "output_tokens": 8, "total_tokens": 208}}]}');
INSERT INTO "traces" VALUES('f592ea55a45199c5','',NULL,1.79891490261781120301e+09,NULL,'','','f69a0687466fa4fd',795,0,'','{"error": null, "start": 0, "tools": {"find_member": "Find a member by their card.", "get_book": "Get a book.", "get_loan": "Get a loan."}, "directives": [], "guards": [], "messages": [{"content": "Which books are on loan to card 103?", "type": "human", "id": "69895c17-94cb-4d8e-9457-bec0b308efbe"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a50-73b5-942c-4d2c7ac40bf3-0", "tool_calls": [{"name": "find_member", "args": {"card": "103"}, "id": "call_7a7cdb37db7c", "type": "tool_call"}], "usage_metadata": {"input_tokens": 50, "output_tokens": 30, "total_tokens": 80}}, {"content": "{\"name\": \"Reader 103\", \"loans\": [\"L1030\", \"L1031\"]}", "type": "tool", "id": "lc_6d447099-ec34-4de6-876c-bbc13c27e142", "tool_call_id": "call_7a7cdb37db7c", "status": "success"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a51-775f-9489-650839724a6b-0", "tool_calls": [{"name": "get_loan", "args": {"loan_id": "L1030"}, "id": "call_d0e22f30cf3b", "type": "tool_call"}, {"name": "get_loan", "args": {"loan_id": "L1031"}, "id": "call_5f2bd3a49398", "type": "tool_call"}], "usage_metadata": {"input_tokens": 104, "output_tokens": 56, "total_tokens": 160}}, {"content": "{\"book\": {\"isbn\": 7210}, \"days_left\": 3}", "type": "tool", "id": "lc_c15f0902-72e9-4456-adf9-05770f698535", "tool_call_id": "call_d0e22f30cf3b", "status": "success"}, {"content": "{\"book\": {\"isbn\": 7217}, \"days_left\": 3}", "type": "tool", "id": "lc_c32c0e49-1fff-4781-81eb-80f93a6f5d0a", "tool_call_id": "call_5f2bd3a49398", "status": "success"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a56-7201-8185-796c4dbefa33-0", "tool_calls": [{"name": "get_book", "args": {"isbn": "7210"}, "id": "call_3fc0eac9427c", "type": "tool_call"}, {"name": "get_book", "args": {"isbn": "7217"}, "id": "call_3fe11d7ee56d", "type": "tool_call"}], "usage_metadata": {"input_tokens": 202, "output_tokens": 54, "total_tokens": 256}}, {"content": "{\"title\": \"Title 7210\"}", "type": "tool", "id": "lc_7f8ef78f-4f8c-4b13-b028-e1dbd37726c0", "tool_call_id": "call_3fc0eac9427c", "status": "success"}, {"content": "{\"title\": \"Title 7217\"}", "type": "tool", "id": "lc_2825c924-a554-447b-80c7-ceeec959f77d", "tool_call_id": "call_3fe11d7ee56d", "status": "success"}, {"content": "Title 7210; Title 7217", "type": "ai", "id": "lc_run--01a2d7af-0a59-731d-8449-ede03223d49b-0", "tool_calls": [], "usage_metadata": {"input_tokens": 288, "output_tokens": 11, "total_tokens": 299}}]}');
INSERT INTO "traces" VALUES('8dfc0dc349aadd78','',NULL,1.79891490263188362115e+09,NULL,'','','f69a0687466fa4fd',985,0,'','{"error": null, "start": 0, "tools": {"find_member": "Find a member by their card.", "get_book": "Get a book.", "get_loan": "Get a loan."}, "directives": [], "guards": [], "messages": [{"content": "Which books are on loan to card 104?", "type": "human", "id": "822d71d8-fa46-466b-b7c8-77acb621f158"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a5c-7654-b99d-5722358d19ef-0", "tool_calls": [{"name": "find_member", "args": {"card": "104"}, "id": "call_d6a68db8b158", "type": "tool_call"}], "usage_metadata": {"input_tokens": 50, "output_tokens": 30, "total_tokens": 80}}, {"content": "{\"name\": \"Reader 104\", \"loans\": [\"L1040\", \"L1041\", \"L1042\"]}", "type": "tool", "id": "lc_44cce605-8e12-4214-95d3-bca1693e1e00", "tool_call_id": "call_d6a68db8b158", "status": "success"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a5d-768d-a5bd-bccc41aa2941-0", "tool_calls": [{"name": "get_loan", "args": {"loan_id": "L1040"}, "id": "call_019cea337ca9", "type": "tool_call"}, {"name": "get_loan", "args": {"loan_id": "L1041"}, "id": "call_9fd947784f74", "type": "tool_call"}, {"name": "get_loan", "args": {"loan_id": "L1042"}, "id": "call_81e685381562", "type": "tool_call"}], "usage_metadata": {"input_tokens": 106, "output_tokens": 81, "total_tokens": 187}}, {"content": "{\"book\": {\"isbn\": 7280}, \"days_left\": 3}", "type": "tool", "id": "lc_3616f7cf-f7ec-4f27-97e7-6fc36e672936", "tool_call_id": "call_019cea337ca9", "status": "success"}, {"content": "{\"book\": {\"isbn\": 7287}, \"days_left\": 3}", "type": "tool", "id": "lc_06e31a3a-585a-4d38-bfce-36ac6c383f1d", "tool_call_id": "call_9fd947784f74", "status": "success"}, {"content": "{\"book\": {\"isbn\": 7294}, \"days_left\": 3}", "type": "tool", "id": "lc_61a64f72-dbc6-4997-8d10-e329effc84f2", "tool_call_id": "call_81e685381562", "status": "success"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a63-7429-94d2-dcc33178c068-0", "tool_calls": [{"name": "get_book", "args": {"isbn": "7280"}, "id": "call_6f5357ca953f", "type": "tool_call"}, {"name": "get_book", "args": {"isbn": "7287"}, "id": "call_1a7d8be9c1e7", "type": "tool_call"}, {"name": "get_book", "args": {"isbn": "7294"}, "id": "call_477c0e258f1a", "type": "tool_call"}], "usage_metadata": {"input_tokens": 250, "output_tokens": 78, "total_tokens": 328}}, {"content": "{\"title\": \"Title 7280\"}", "type": "tool", "id": "lc_83e586ea-71cc-4441-8e83-b2123437e6ef", "tool_call_id": "call_6f5357ca953f", "status": "success"}, {"content": "{\"title\": \"Title 7287\"}", "type": "tool", "id": "lc_2835e584-a094-412c-add5-e15eda85eea3", "tool_call_id": "call_1a7d8be9c1e7", "status": "success"}, {"content": "{\"title\": \"Title 7294\"}", "type": "tool", "id": "lc_9ff4c345-10a5-4e3e-b3e8-e9de3c7835dd", "tool_call_id": "call_477c0e258f1a", "status": "success"}, {"content": "Title 7280; Title 7287; Title 7294", "type": "ai", "id": "lc_run--01a2d7af-0a67-70aa-891a-b3f9249fe6a6-0", "tool_calls": [], "usage_metadata": {"input_tokens": 376, "output_tokens": 14, "total_tokens": 390}}]}');
INSERT INTO "traces" VALUES('cccec128b752c17b','',NULL,1.798914902640011549e+09,NULL,'','','f69a0687466fa4fd',605,0,'','{"error": null, "start": 0, "tools": {"find_member": "Find a member by their card.", "get_book": "Get a book.", "get_loan": "Get a loan."}, "directives": [], "guards": [], "messages": [{"content": "Which books are on loan to card 105?", "type": "human", "id": "2ceb6bb1-4d5e-482b-9699-9c8ba4e0d63c"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a6a-754f-8a24-3d1d1cc2c7fd-0", "tool_calls": [{"name": "find_member", "args": {"card": "105"}, "id": "call_bd7df2500e87", "type": "tool_call"}], "usage_metadata": {"input_tokens": 50, "output_tokens": 30, "total_tokens": 80}}, {"content": "{\"name\": \"Reader 105\", \"loans\": [\"L1050\"]}", "type": "tool", "id": "lc_e058f9b9-f6a7-4ceb-b9ef-8c8fced49016", "tool_call_id": "call_bd7df2500e87", "status": "success"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a6c-703f-bc8d-37ede01470b2-0", "tool_calls": [{"name": "get_loan", "args": {"loan_id": "L1050"}, "id": "call_c79c75878f00", "type": "tool_call"}], "usage_metadata": {"input_tokens": 102, "output_tokens": 31, "total_tokens": 133}}, {"content": "{\"book\": {\"isbn\": 7350}, \"days_left\": 3}", "type": "tool", "id": "lc_5ed01718-9095-426d-8145-7e3abda2360d", "tool_call_id": "call_c79c75878f00", "status": "success"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0a6e-74ba-986e-747f50e5fadf-0", "tool_calls": [{"name": "get_book", "args": {"isbn": "7350"}, "id": "call_bc6c873b9ed5", "type": "tool_call"}], "usage_metadata": {"input_tokens": 154, "output_tokens": 30, "total_tokens": 184}}, {"content": "{\"title\": \"Title 7350\"}", "type": "tool", "id": "lc_4d1dfed4-5443-4190-b759-7cd33e1a341c", "tool_call_id": "call_bc6c873b9ed5", "status": "success"}, {"content": "Title 7350", "type": "ai", "id": "lc_run--01a2d7af-0a6f-703d-b6b9-09fe6d741da4-0", "tool_calls": [], "usage_metadata": {"input_tokens": 200, "output_tokens": 8, "total_tokens": 208}}]}');
INSERT INTO "traces" VALUES('6285831b4488a0fb','','thread-0',1.79891490317446684833e+09,1.0,'5425ba50c332add8','','2925a7b520103070',92,0,'','{"error": null, "start": 0, "tools": {}, "directives": [], "guards": [], "messages": [{"content": "How do I brew a pot of green tea?", "type": "human", "id": "1a6ed9c4-48f0-42ab-8ae6-2ec90879c7a8"}, {"content": "<skill name=\"brew-tea\">\n- Let the water cool first.\n</skill>\n(Other skills, for skill_load: find-member-get-book, letters, notes)\n\nHow do I brew a pot of green tea?", "type": "ai", "id": "lc_run--01a2d7af-0c86-76b2-9781-3589554a7950-0", "tool_calls": [], "usage_metadata": {"input_tokens": 45, "output_tokens": 47, "total_tokens": 92}}]}');
INSERT INTO "traces" VALUES('a48f5f5282457e4f','','thread-1',1.79891490325364375108e+09,1.0,'5425ba50c332add8','+5425ba50c332add8@a48f5f5282457e4f','2925a7b520103070',92,0,'','{"error": null, "start": 0, "tools": {}, "directives": [], "guards": [], "messages": [{"content": "How do I brew a pot of green tea?", "type": "human", "id": "3da53ca8-3783-4d1f-b66c-b13f388cd0b2"}, {"content": "<skill name=\"brew-tea\">\n- Let the water cool first.\n</skill>\n(Other skills, for skill_load: find-member-get-book, letters, notes)\n\nHow do I brew a pot of green tea?", "type": "ai", "id": "lc_run--01a2d7af-0cd5-76f3-a699-d4d1ec09d626-0", "tool_calls": [], "usage_metadata": {"input_tokens": 45, "output_tokens": 47, "total_tokens": 92}}]}');
INSERT INTO "traces" VALUES('bc6f92e592fc1611','','thread-2',1.79891490326296472554e+09,1.0,'5425ba50c332add8','+5425ba50c332add8@bc6f92e592fc1611','2925a7b520103070',92,0,'','{"error": null, "start": 0, "tools": {}, "directives": [], "guards": [], "messages": [{"content": "How do I brew a pot of green tea?", "type": "human", "id": "b26110f9-fa31-4cab-a76c-d3e573f9c020"}, {"content": "<skill name=\"brew-tea\">\n- Let the water cool first.\n</skill>\n(Other skills, for skill_load: find-member-get-book, letters, notes)\n\nHow do I brew a pot of green tea?", "type": "ai", "id": "lc_run--01a2d7af-0cde-7159-9bbf-bd86e4ccb699-0", "tool_calls": [], "usage_metadata": {"input_tokens": 45, "output_tokens": 47, "total_tokens": 92}}]}');
INSERT INTO "traces" VALUES('32471acfaf29b29b','',NULL,1.79891490332961678506e+09,NULL,'','','da9940e8e85ae937',469,0,'','{"error": null, "start": 0, "tools": {"track_parcel": "Find where a parcel is."}, "directives": [], "guards": [], "messages": [{"content": "Track parcel 1", "type": "human", "id": "51f52b81-60ef-4dce-9f95-3578d617ee31"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0d1a-7624-855f-3b8a94305dc5-0", "tool_calls": [{"name": "track_parcel", "args": {"code": "1"}, "id": "call_6b82509f2b10", "type": "tool_call"}], "usage_metadata": {"input_tokens": 83, "output_tokens": 30, "total_tokens": 113}}, {"content": "Unknown code ''1''. Codes start with PX-.", "type": "tool", "id": "lc_f67afbde-53bd-4db9-81c3-1ffb30d71864", "tool_call_id": "call_6b82509f2b10", "status": "error"}, {"content": "", "type": "ai", "id": "lc_run--01a2d7af-0d1d-72ed-845b-d3d6fb9a0f12-0", "tool_calls": [{"name": "track_parcel", "args": {"code": "PX-1"}, "id": "call_5a4ac6853467", "type": "tool_call"}], "usage_metadata": {"input_tokens": 134, "output_tokens": 31, "total_tokens": 165}}, {"content": "{\"place\": \"depot\"}", "type": "tool", "id": "lc_f6d21ef5-7e01-4890-9983-db77b20491ff", "tool_call_id": "call_5a4ac6853467", "status": "success"}, {"content": "It is at the depot.", "type": "ai", "id": "lc_run--01a2d7af-0d21-77ad-8478-89d0d7b376ec-0", "tool_calls": [], "usage_metadata": {"input_tokens": 181, "output_tokens": 10, "total_tokens": 191}}]}');
CREATE TABLE trials (
	revision_id TEXT NOT NULL, 
	control_id TEXT, 
	share DOUBLE NOT NULL, 
	most_runs INTEGER NOT NULL, 
	candidate BOOLEAN NOT NULL, 
	state TEXT NOT NULL, 
	started_at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	evidence TEXT NOT NULL, 
	PRIMARY KEY (revision_id), 
	FOREIGN KEY(revision_id) REFERENCES revisions (id) ON DELETE CASCADE
);
INSERT INTO "trials" VALUES('5425ba50c332add8',NULL,0.01,500,0,'running',1.79891490318703722956e+09,NULL,'100% in 2 threads with it, no outcome without it; evidence 1 for and 0.997 against, where 20 decides');
CREATE TABLE uses (
	trace_id TEXT NOT NULL, 
	skill_id TEXT NOT NULL, 
	scope TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	revision_id TEXT, 
	share DOUBLE NOT NULL, 
	trial_id TEXT, 
	treated BOOLEAN NOT NULL, 
	thread TEXT NOT NULL, 
	score DOUBLE, 
	tokens INTEGER, 
	PRIMARY KEY (trace_id, skill_id), 
	FOREIGN KEY(skill_id) REFERENCES skills (id) ON DELETE CASCADE
);
INSERT INTO "uses" VALUES('6285831b4488a0fb','487648455c4abe7c','',1.79891490317446684833e+09,'5425ba50c332add8',1.0,NULL,0,'',1.0,92);
INSERT INTO "uses" VALUES('a48f5f5282457e4f','487648455c4abe7c','',1.79891490325364375108e+09,'5425ba50c332add8',1.0,'5425ba50c332add8',1,'c4bd667ed725a48b',1.0,92);
INSERT INTO "uses" VALUES('bc6f92e592fc1611','487648455c4abe7c','',1.79891490326296472554e+09,'5425ba50c332add8',1.0,'5425ba50c332add8',1,'40511ef41afd2c45',1.0,92);
CREATE INDEX ix_audit_action_gate ON audit (action, gate);
CREATE INDEX ix_audit_skill_id ON audit (skill_id);
CREATE INDEX ix_jobs_next ON jobs (status, kind, priority, created_at);
CREATE INDEX ix_jobs_outbox ON jobs (status, hand_at);
CREATE INDEX ix_jobs_subject_id ON jobs (subject_id);
CREATE INDEX ix_lessons_key ON lessons ("key");
CREATE INDEX ix_lessons_scope ON lessons (scope);
CREATE INDEX ix_runs_thread_id ON runs (thread_id);
CREATE INDEX ix_skills_origin ON skills (origin);
CREATE UNIQUE INDEX ix_skills_scope_name ON skills (scope, name);
CREATE INDEX ix_skills_version ON skills (version);
CREATE INDEX ix_spend_at ON spend (at);
CREATE INDEX ix_spend_subject_id ON spend (subject_id);
CREATE INDEX ix_tasks_digest ON tasks (digest);
CREATE INDEX ix_tasks_name ON tasks (name);
CREATE INDEX ix_threads_subject_id ON threads (subject_id);
CREATE INDEX ix_traces_created_at ON traces (created_at);
CREATE INDEX ix_traces_scope ON traces (scope);
CREATE INDEX ix_traces_thread_id ON traces (thread_id);
CREATE INDEX ix_traces_uncounted ON traces (uncounted);
CREATE INDEX ix_attempts_revision_id ON attempts (revision_id);
CREATE INDEX ix_evidence_scope ON evidence (scope);
CREATE INDEX ix_evidence_trace_id ON evidence (trace_id);
CREATE INDEX ix_kinds_at ON kinds (at);
CREATE INDEX ix_kinds_kind_place ON kinds (kind, place);
CREATE INDEX ix_kinds_kind_taken ON kinds (kind, taken, place);
CREATE INDEX ix_revisions_digest ON revisions (digest);
CREATE INDEX ix_revisions_skill_id ON revisions (skill_id);
CREATE INDEX ix_revisions_status ON revisions (status);
CREATE INDEX ix_uses_at ON uses (at);
CREATE INDEX ix_uses_revision_at ON uses (revision_id, at);
CREATE INDEX ix_uses_skill_at ON uses (skill_id, at);
CREATE INDEX ix_uses_trial_id ON uses (trial_id);
CREATE INDEX ix_files_digest ON files (digest);
CREATE INDEX ix_trials_state ON trials (state);
COMMIT;
