BEGIN TRANSACTION;
CREATE TABLE archives (
	fingerprint TEXT NOT NULL, 
	path TEXT NOT NULL, 
	records INTEGER NOT NULL, 
	done BOOLEAN NOT NULL, 
	due_at DATETIME, 
	problem TEXT, 
	PRIMARY KEY (fingerprint)
);
INSERT INTO "archives" VALUES('0f3a-1024','news.warc.gz',100,0,NULL,NULL);
CREATE TABLE articles (
	id INTEGER NOT NULL, 
	site TEXT NOT NULL, 
	url TEXT NOT NULL, 
	canonical_url TEXT, 
	title TEXT, 
	source TEXT, 
	section TEXT, 
	language TEXT, 
	next_page TEXT, 
	published TEXT, 
	modified TEXT, 
	authors JSON NOT NULL, 
	body TEXT NOT NULL, 
	blocks JSON NOT NULL, 
	paywalled BOOLEAN NOT NULL, 
	incomplete BOOLEAN NOT NULL, 
	fetched_at DATETIME NOT NULL, 
	content_hash TEXT NOT NULL, 
	near_duplicate_of TEXT, 
	evidence JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "articles" VALUES(1,'courier.example','http://courier.example/local/harwick-footbridge-to-reopen-after-repairs-48210.html',NULL,'Harwick footbridge to reopen after repairs',NULL,NULL,'en',NULL,'2024-06-30T09:30:00+01:00',NULL,'["Nell Ashcombe"]','According to a report published on Wednesday, some 76 hundred people in Oakhollow used the school each day. Union leaders in Stanmere warned that 19 workers at the swimming pool could strike if talks fail.

Police closed 41 roads around the market hall on Monday while engineers from Northgate examined the site. The council said on Monday that work on the footbridge in Oakhollow would take about 62 weeks.

A spokeswoman for the county said that the library had cost 57 thousand pounds more than officials expected. Opposition councillors criticised the delay and called on Wednesday for an inquiry into the bus station.

Residents of Harwick told a public meeting that they had waited 72 months for a decision on the market hall. The mayor of Redcliffe told reporters that the government had promised money for the footbridge last year.','[{"kind":"picture","picture":{"url":"http://courier.example/bridge.jpg","caption":"The bridge.","alt":null,"width":800,"height":500,"lead":true,"file":null}},{"kind":"paragraph","text":"According to a report published on Wednesday, some 76 hundred people in Oakhollow used the school each day. Union leaders in Stanmere warned that 19 workers at the swimming pool could strike if talks fail."},{"kind":"paragraph","text":"Police closed 41 roads around the market hall on Monday while engineers from Northgate examined the site. The council said on Monday that work on the footbridge in Oakhollow would take about 62 weeks."},{"kind":"paragraph","text":"A spokeswoman for the county said that the library had cost 57 thousand pounds more than officials expected. Opposition councillors criticised the delay and called on Wednesday for an inquiry into the bus station."},{"kind":"paragraph","text":"Residents of Harwick told a public meeting that they had waited 72 months for a decision on the market hall. The mayor of Redcliffe told reporters that the government had promised money for the footbridge last year."}]',0,0,'2024-06-30 12:00:00.000000','134f63002fb6a3b45244a54fb0d5ae980fdd850a60418f01d710325996a06164',NULL,'{"title":{"supplier":"network","confidence":0.999},"published":{"supplier":"network","confidence":1.0},"authors":{"supplier":"network","confidence":0.95},"body":{"supplier":"network","confidence":0.997},"kind":{"supplier":"classifier","confidence":0.996}}');
CREATE TABLE documents (
	page_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	content_type TEXT, 
	fetched_at DATETIME NOT NULL, 
	html BLOB NOT NULL, 
	PRIMARY KEY (page_id, position), 
	FOREIGN KEY(page_id) REFERENCES pages (id)
);
INSERT INTO "documents" VALUES(1,0,'http://courier.example/local/harwick-footbridge-to-reopen-after-repairs-48210.html','text/html','2024-06-30 12:00:00.000000',X'785E95554192DB3610FCCA8457674569D7DEB55D14AB945C52A9C476394EE53C02862422106000701956E5437941EE7E591AA4A45DFBE68B440C81E9E99EC6B0FA4E7B95E641A84BBDADABFC4B965DBB2FC415580BEBBAEA2531A98E4394B42FC6D4DCBCC6BB649295FA270E9351276ABC4FC760742B943C05F18338E22649C062601322FD4397CD3FFA31180955B9E6A8CA15E7E8F5BC62E294B21CE3BEE839A61C01206A5863D6B7BEA02E48B32FCAE25AC2352BD795E3C7A70CC6DD608D0CA3BD06C58D085893D39E3359AFD822DF2FF9BF2A91A5CCEFBFD8731CA3711223B6FD707E7CDA598E90B004D499910468C7C6012324A332D36EF70D8A41975D5D0D979A8FB305368067AAE2C0EE12E731753E14F53BB1960EB153BE3F4A55E62D357DFE8FD0A95E487392FCB02F6EB7B72F6FB6F73777DB4FDB376FEFB66FB7DB17DB1D7E8BFA6E4B3F8F4E286FC9DDE9737386BAD2E62A674C3ECC37B955D0AF31ED18B0C7F42DC5A0D08ED5039B3F87B6A0C9E8D4ED8BD7C84C9D98B6837B5E65987C4EF1908C77F5A74EE87CA82A9FC597C5927CA80F4AF9A08D6BB3B7381BCA8744C378B42676A2C93BFA4334FAA279FE9EA207DD877BEA46A703DE0E30A315328EDEF3A9F3D6FA89C68817301645D5796F4958759068DED0EF0E55915D4C18F3A1DF12BB5E82D0C4C12DA738D1EE0D4D3E9CF216AC964493E9FB5CE290F3293F5A4D31057302724389ED2952C3C66E164187FA83B746097AE873292F77143C6B640B1E652F197B0640A28ED15694F4AB772890A6CE808CB8165EC8F04DF03DBD831E5D8B0E93FCCDA8E242CE24D9505618F538652C45368B5CE7640B974C24C732E6B36BFC855ED3C22731D8F0D18F89EE6F691239C50B9D03C5C19F244EBE87331B1F96741936CD2BEA829583D61C038719C43436C444AF1E10F76364101F32FD48BD87E038E1C8378D51866D04B5415412BDA1F7C3E0A3C9F6B910B31E52A880983297D66AB1D02B27C57DB65FD9642911E98DFB6B3428C638582B57871B8EBE714E7EE1F651A2D1E2524431D719963C04E1D5848A7AC1E5CAFE3C935CD94D8C06687AB8051F973A342B83921614998B3F8BFEACD16BB77A9EB111601F452B6B9A260F55C0ADC6CF5DBF8AD9FA4709F0A7CB46817C70C322000065BEF6E1595B314213CDC2616557E26AE3F73AA0CA7560E5034F43785D2D23F83C2B171314F561F1C218F30CC47C7F7A3F04F3C80A23E2C3FAB00CC9A1FEFCEFD7DF800D1D60EF90874304BF28E1111D5E4B5B61F1B07E18CAE51BF53FCF015904');
CREATE TABLE events (
	id INTEGER NOT NULL, 
	site TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	change TEXT NOT NULL, 
	version INTEGER, 
	reason TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "events" VALUES(1,'courier.example','2024-06-30 12:00:00.000000','learned',1,'the site has 50 stories');
CREATE TABLE fingerprints (
	band BIGINT NOT NULL, 
	article_id INTEGER NOT NULL, 
	PRIMARY KEY (band, article_id), 
	FOREIGN KEY(article_id) REFERENCES articles (id)
);
INSERT INTO "fingerprints" VALUES(5838817854050076,1);
INSERT INTO "fingerprints" VALUES(16650759113660507,1);
INSERT INTO "fingerprints" VALUES(18688106158128235,1);
INSERT INTO "fingerprints" VALUES(19234304193165991,1);
INSERT INTO "fingerprints" VALUES(23558894674504596,1);
INSERT INTO "fingerprints" VALUES(28964905460799525,1);
INSERT INTO "fingerprints" VALUES(45484070674385166,1);
INSERT INTO "fingerprints" VALUES(47379255051450601,1);
INSERT INTO "fingerprints" VALUES(105489116420982058,1);
INSERT INTO "fingerprints" VALUES(115128291164919352,1);
CREATE TABLE misfits (
	site TEXT NOT NULL, 
	url TEXT NOT NULL, 
	content_type TEXT, 
	fetched_at DATETIME NOT NULL, 
	html BLOB NOT NULL, 
	PRIMARY KEY (site, url)
);
CREATE TABLE newsloom_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT newsloom_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "newsloom_version" VALUES('0003');
CREATE TABLE pages (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	url TEXT NOT NULL, 
	site TEXT NOT NULL, 
	start TEXT NOT NULL, 
	role TEXT NOT NULL, 
	named_by TEXT NOT NULL, 
	depth INTEGER NOT NULL, 
	page_number INTEGER NOT NULL, 
	day DATE, 
	state TEXT NOT NULL, 
	reason TEXT, 
	attempts INTEGER NOT NULL, 
	checked_at DATETIME, 
	article_id INTEGER, due_at DATETIME, quiet_since DATETIME, etag TEXT, last_modified TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(article_id) REFERENCES articles (id)
);
INSERT INTO "pages" VALUES(1,'courier.example/local/harwick-footbridge-to-reopen-after-repairs-48210.html','http://courier.example/local/harwick-footbridge-to-reopen-after-repairs-48210.html','courier.example','courier.example','story','list',0,1,'2024-06-30','stored',NULL,0,'2024-06-30 12:00:00.000000',1,NULL,NULL,NULL,NULL);
CREATE TABLE revisions (
	id INTEGER NOT NULL, 
	article_id INTEGER NOT NULL, 
	article JSON NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(article_id) REFERENCES articles (id)
);
INSERT INTO "revisions" VALUES(1,1,'{"id":1,"site":"courier.example","url":"http://courier.example/local/harwick-footbridge-to-reopen-after-repairs-48210.html","canonical_url":null,"title":"Harwick footbridge to reopen after repairs","source":null,"section":null,"language":"en","next_page":null,"published":"2024-06-30T09:30:00+01:00","modified":null,"authors":["Nell Ashcombe"],"body":"According to a report published on Wednesday, some 76 hundred people in Oakhollow used the school each day. Union leaders in Stanmere warned that 19 workers at the swimming pool could strike if talks fail.\n\nPolice closed 41 roads around the market hall on Monday while engineers from Northgate examined the site. The council said on Monday that work on the footbridge in Oakhollow would take about 62 weeks.\n\nA spokeswoman for the county said that the library had cost 57 thousand pounds more than officials expected. Opposition councillors criticised the delay and called on Wednesday for an inquiry into the bus station.\n\nResidents of Harwick told a public meeting that they had waited 72 months for a decision on the market hall. The mayor of Redcliffe told reporters that the government had promised money for the footbridge last year.","blocks":[{"kind":"picture","picture":{"url":"http://courier.example/bridge.jpg","caption":"The bridge.","alt":null,"width":800,"height":500,"lead":true,"file":null}},{"kind":"paragraph","text":"According to a report published on Wednesday, some 76 hundred people in Oakhollow used the school each day. Union leaders in Stanmere warned that 19 workers at the swimming pool could strike if talks fail."},{"kind":"paragraph","text":"Police closed 41 roads around the market hall on Monday while engineers from Northgate examined the site. The council said on Monday that work on the footbridge in Oakhollow would take about 62 weeks."},{"kind":"paragraph","text":"A spokeswoman for the county said that the library had cost 57 thousand pounds more than officials expected. Opposition councillors criticised the delay and called on Wednesday for an inquiry into the bus station."},{"kind":"paragraph","text":"Residents of Harwick told a public meeting that they had waited 72 months for a decision on the market hall. The mayor of Redcliffe told reporters that the government had promised money for the footbridge last year."}],"paywalled":false,"incomplete":false,"fetched_at":"2024-06-30T12:00:00+00:00","content_hash":"134f63002fb6a3b45244a54fb0d5ae980fdd850a60418f01d710325996a06164","near_duplicate_of":null,"evidence":{"title":{"supplier":"network","confidence":0.999},"published":{"supplier":"network","confidence":1.0},"authors":{"supplier":"network","confidence":0.95},"body":{"supplier":"network","confidence":0.997},"kind":{"supplier":"classifier","confidence":0.996}}}');
CREATE TABLE sites (
	site TEXT NOT NULL, 
	rendered BOOLEAN NOT NULL, 
	PRIMARY KEY (site)
);
INSERT INTO "sites" VALUES('courier.example',1);
CREATE TABLE templates (
	site TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	template TEXT NOT NULL, 
	live BOOLEAN NOT NULL, 
	pinned BOOLEAN NOT NULL, 
	PRIMARY KEY (site, version)
);
INSERT INTO "templates" VALUES('courier.example',1,'2024-06-30 12:00:00.000000','{
  "format": 1,
  "site": "courier.example",
  "layouts": [
    {
      "title": [
        "body > main > article > h1"
      ],
      "published": [
        "p.byline time"
      ],
      "authors": [
        "span.author"
      ],
      "source": null,
      "body": [
        "div.story-body"
      ],
      "leave_out": [
        "div.read-more"
      ],
      "leave_out_text": [
        "The Harwick Courier has reported on the county since 1887 and is owned by a trust that was set up to keep local reporting free of any party, company or church."
      ],
      "required": [
        "title",
        "published",
        "authors"
      ],
      "known_parts": [
        "p.byline"
      ],
      "most_bodies": 1,
      "confidence": 0.99,
      "frame": {
        "body": {
          "footer.footer": {},
          "header.masthead": {},
          "main": {
            "article": {
              "div.story-body": {
                "div.read-more": {}
              },
              "h1": {},
              "p.byline": {
                "span.author": {},
                "time": {}
              }
            }
          }
        }
      }
    }
  ]
}',1,0);
CREATE TABLE watched (
	"key" TEXT NOT NULL, 
	url TEXT NOT NULL, 
	site TEXT NOT NULL, 
	delay_seconds FLOAT NOT NULL, 
	every_seconds FLOAT, 
	since DATE, 
	headers JSON NOT NULL, 
	paused BOOLEAN NOT NULL, 
	due_at DATETIME NOT NULL, 
	last_run_at DATETIME, 
	last_story_at DATETIME, 
	failures INTEGER NOT NULL, 
	problem TEXT, 
	PRIMARY KEY ("key")
);
INSERT INTO "watched" VALUES('courier.example','http://courier.example/','courier.example',1.0,NULL,NULL,'{"Cookie":"edition=north"}',0,'2024-06-30 12:00:00.000000',NULL,NULL,0,NULL);
CREATE INDEX articles_by_site ON articles (site, content_hash);
CREATE INDEX pages_by_site ON pages (site, state);
CREATE UNIQUE INDEX pages_by_key ON pages ("key");
CREATE INDEX events_by_site ON events (site);
CREATE INDEX pages_by_article ON pages (article_id);
CREATE INDEX articles_by_time ON articles (site, published);
CREATE INDEX pages_by_due ON pages (start, due_at);
CREATE INDEX watched_by_due ON watched (due_at);
CREATE INDEX revisions_by_article ON revisions (article_id);
COMMIT;
