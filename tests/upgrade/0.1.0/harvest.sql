BEGIN TRANSACTION;
CREATE TABLE "goods" (
	"name" TEXT, 
	"price" NUMERIC, 
	"price_currency" TEXT, 
	"since" DATE, 
	"tags" TEXT, 
	_site VARCHAR(191) NOT NULL, 
	_id BIGINT NOT NULL, 
	_page TEXT NOT NULL, 
	_first_seen DATETIME NOT NULL, 
	_last_seen DATETIME NOT NULL, 
	_gone DATETIME, 
	_run BIGINT NOT NULL, 
	_rules_version INTEGER, 
	_unparsed TEXT, 
	_exact TEXT, 
	_address TEXT, 
	_listed BOOLEAN NOT NULL, 
	_page_run BIGINT NOT NULL, 
	_key VARCHAR(32) NOT NULL, 
	_mark VARCHAR(32) NOT NULL, 
	CONSTRAINT webharvest_95eaf625f256_id PRIMARY KEY (_id, _site)
);
INSERT INTO "goods" VALUES('Acme Apron',55.5,'GBP','2024-03-15','["厨房"]','shop',1,'http://shop.example/goods/apron','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,'http://shop.example/goods/apron',0,2,'a50cd584399ba06e72034ba3b99036f8','87c81599d57746ae94159ac7f95a2276');
INSERT INTO "goods" VALUES('Acme Cleaver',48.5,'GBP','2024-03-14','["gift", "厨房"]','shop',2,'http://shop.example/goods/cleaver','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,'http://shop.example/goods/cleaver',0,2,'a421b8be7627366b580800ad3748e0fe','686573b369271da522e92e78b3ccda57');
INSERT INTO "goods" VALUES('Acme Griddle',76.5,'GBP','2024-03-18','["厨房"]','shop',3,'http://shop.example/goods/griddle','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,'http://shop.example/goods/griddle',0,2,'aa6f4510a8b24a38a8a6419cebc8172c','eea82c2cb47b818a50d0080410debf14');
INSERT INTO "goods" VALUES('Acme Grinder',27.5,'GBP','2024-03-11','["gift", "厨房"]','shop',4,'http://shop.example/goods/grinder','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,'http://shop.example/goods/grinder',0,2,'a623131a348ab6e6f5c17e980ea4fc96','7d81ec2aa262cabea51760fb87f3d6b8');
INSERT INTO "goods" VALUES('Acme Kettle',20.5,'GBP','2024-03-10','["steel", "gift", "厨房"]','shop',5,'http://shop.example/goods/kettle','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,'http://shop.example/goods/kettle',0,2,'a1269a8f72bf980b1736269bb8e6b5b9','864d2773b966e6d9d541d870ff7f9668');
INSERT INTO "goods" VALUES('Acme Mixer',62.5,'GBP','2024-03-16','["steel", "gift", "厨房"]','shop',6,'http://shop.example/goods/mixer','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,'http://shop.example/goods/mixer',0,2,'abf26717e1cd736463ef19a37435c620','89be7d25f95d3b18e29b912d31d4e1fb');
INSERT INTO "goods" VALUES('Acme Pot',97.5,'GBP','2024-03-21','["厨房"]','shop',7,'http://shop.example/goods/pot','2026-12-31 22:01:44.508092','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.897482',1,1,NULL,NULL,'http://shop.example/goods/pot',0,1,'a6e5d31402296d04bec255777c71631d','f2f07c26b0e9515208e23bf52a8cb1a8');
INSERT INTO "goods" VALUES('Acme Rack',90.5,'GBP','2024-03-20','["gift", "厨房"]','shop',8,'http://shop.example/goods/rack','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,'http://shop.example/goods/rack',0,2,'a722d828bd785afa10044063f6cc51a8','c6e175529798a21697e37edc77e35116');
INSERT INTO "goods" VALUES('Acme Scale',69.5,'GBP','2024-03-17','["gift", "厨房"]','shop',9,'http://shop.example/goods/scale','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,'http://shop.example/goods/scale',0,2,'a758d06226516857b584387811700d19','a4f5c158a629a0ec5bee2f47d21268be');
INSERT INTO "goods" VALUES('Acme Skillet',34.5,'GBP','2024-03-12','["厨房"]','shop',10,'http://shop.example/goods/skillet','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,'http://shop.example/goods/skillet',0,2,'a435b8a918457522da216b89dcd8ce02','9c9505be008a3cff64efed67198c0703');
INSERT INTO "goods" VALUES('Acme Tin',83.5,'GBP','2024-03-19','["steel", "gift", "厨房"]','shop',11,'http://shop.example/goods/tin','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,'http://shop.example/goods/tin',0,2,'a2c96bc28d5663dc6c2bc91590730d14','7951d7f73dd101d26dd4cbc92e946035');
INSERT INTO "goods" VALUES('Acme Wok',30,'GBP','2024-03-13','["steel", "gift", "厨房"]','shop',12,'http://shop.example/goods/wok','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.891353',NULL,2,1,NULL,NULL,'http://shop.example/goods/wok',0,2,'a5fc66220e3fcdffb3a502afa8481b6d','71c6f8e5e68f0b90cbfb2dde312eb63a');
CREATE TABLE "stockists" (
	"shop" TEXT, 
	"town" TEXT, 
	_site VARCHAR(191) NOT NULL, 
	_id BIGINT NOT NULL, 
	_page TEXT NOT NULL, 
	_first_seen DATETIME NOT NULL, 
	_last_seen DATETIME NOT NULL, 
	_gone DATETIME, 
	_run BIGINT NOT NULL, 
	_rules_version INTEGER, 
	_unparsed TEXT, 
	_exact TEXT, 
	_address TEXT, 
	_listed BOOLEAN NOT NULL, 
	_page_run BIGINT NOT NULL, 
	_key VARCHAR(32) NOT NULL, 
	_mark VARCHAR(32) NOT NULL, 
	CONSTRAINT webharvest_4a89d0af6fab_id PRIMARY KEY (_id, _site)
);
INSERT INTO "stockists" VALUES('Hob & Hearth','Leeds','shop',1,'http://shop.example/stockists','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,NULL,1,2,'fd2f936e043d244208c213510be029a7','2411438b32252a756e7731066e33ebb1');
INSERT INTO "stockists" VALUES('The Pantry','Bath','shop',2,'http://shop.example/stockists','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,NULL,1,2,'f937ef4d7d047a0a68ac3b75006fb07d','892929b20f0db043d9db079169b23c5d');
INSERT INTO "stockists" VALUES('Café Kit','York','shop',3,'http://shop.example/stockists','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,NULL,1,2,'fd91d26a213abd2c6d062c35d84565be','06d75956d8f046b12bebfcb9bcaad7e9');
INSERT INTO "stockists" VALUES('Pans','Hull','shop',4,'http://shop.example/stockists','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,NULL,1,2,'fe4f2f0eb01e5599e01af902218f2bc1','d85ec326ccad3157f4090bca6cfa3d28');
INSERT INTO "stockists" VALUES('Cooks'' Corner','Ely','shop',5,'http://shop.example/stockists','2026-12-31 22:01:44.508092','2026-12-31 22:01:45.718989',NULL,2,1,NULL,NULL,NULL,1,2,'fa88f5255b0493329314e958033a10b5','c206f2c3a34843a3999589e99ba2831d');
CREATE TABLE webharvest_copies (
	_site VARCHAR(191) NOT NULL, 
	id VARCHAR(32) NOT NULL, 
	etag TEXT, 
	last_modified TEXT, 
	body BLOB NOT NULL, 
	PRIMARY KEY (_site, id)
);
INSERT INTO "webharvest_copies" VALUES('shop','1887c4a4ba6c0515ecd168bc0032c208',NULL,NULL,X'28B52FFD602200050600C24B2625A027E9FE47B7BA8EEAC75AFD90C4ED462A602FF992B6ED7DCF122956B39F909589BC47F59857B70C11D17FE8A010D1B000B1094D395768CDDCE6489339CA478DA2169D0E4320190348429EAEAD4FAEA51DFCF90F9D080212C2F07094AB310F259A46E93ACF3FD849B70A7E303F75B56594BF34E5FC45A24040A35377D3E0A9DBD64F54321F2D8912CAA2F4A85BE6AB5B76F22D76291200070D00571BA2B47175A6E89D43C9E9119D97626E0E98C0510394E6855945DCCF8129860905');
INSERT INTO "webharvest_copies" VALUES('shop','295c1b451f2d8d5ca2a41354e38aa400',NULL,NULL,X'28B52FFD20F3A50500424B2525A027E9FE47B7BA8EEAC75AFD90C46DB22F656F45D2E6B3C695534CC9DA464872F11ED56302676D15A2EF5636C4F3442B1834241C301C31654EFAA851E4A213C410388C81C371B8B6B53E9ADC22F8F31FFA4802920461E148D3621E42344DB2749E8FA8A32D258E285F595ACBA4EF56367FA12C0568B45B9897B8B25DEB2BA9CA474E1142E1921DD656F9ACAD3AFA169B1605C0010A00291BCC30C53E753FA6E5801F1C854069365855CEF9C478609850');
INSERT INTO "webharvest_copies" VALUES('shop','4c618680f26ff6cf9a10f28d9d8cfaef',NULL,NULL,X'28B52FFD60C1009D0600A28B252390A7E9FFFBDD5DA75850BA8D95DD28D0A22FDBA01B574C5581A782C4B1312BD99A9986C9CC15C26C522308212660BB581B27D0966E8399E1588A5858275C29388707053574A0615F8AB85508A8A55D833CABA19F8E509DE91E1770481F7912ADDA295A534E2E1D931D7319D1632E4519CC26358210617B5396A47F90CB578E997415E6597B8A85A57CCC5C613273759B689E7402C01600663B046BF38ED642D85C4C020A9E1A3E340404022B930D68A808082C1DCE8805C220F00828301D30898422DCEB73F0571487420D7C344C28');
INSERT INTO "webharvest_copies" VALUES('shop','5f52db9f7f7c34a692d4a911442978bd',NULL,NULL,X'28B52FFD608D015D0700724C251C80296D86D032B94E22CAB48D49DAADF0EC23847049E59C664706400FD9EAD1DD91A57DE364FC5B1FCE688151C606FCDBE76C9FA3E650D3104C8060B59C2586E52CD10005DD36C90F922F1CBFDD9C9A00DBB39821DC87A98703C52A63C8B2FDBFE9DA7147AE1809CB50A198DC987DC05CAC0A33711CE1F0307174E4F6F3631E5D8459D6160359DA45AB4798AD1E159B24DEF801C0200044C4901B62C05303B8906440CC385A338C96183B13B8675E0C2E019834AD1B4E5B8C2FDA084331A2BA7A2A57C18D187C23AFD04DDD11953BE0424C7C4166555D88892F559999EA79C06CB027C6F2A14001');
INSERT INTO "webharvest_copies" VALUES('shop','60f97645faea6a430be3fa316757a374',NULL,NULL,X'28B52FFD601C00050600924B2626A027E9FE47B7BA8EEAC75A7E49E23621EB83BDE44BDA668ABF964829B6A491951367DBBF300157B70C11D17FE8A010D1B000B1072D395768CDDCE6489339CA474DA2167D18892325041449F1746D7D72298DE0CF7FE89402D2C1F07094AB310F2D9A46E93ACF37D849B7066E303F75B56594AF34E5FC04643140A3119682A76E5B1F51C97CA4245A248AD2A36E99AF6ED9C997B06B41001C0D00541B72B4716FA6E89D43C9E9119D97626E0E98C0510394E6C1A66A8E27C6E1A14001');
INSERT INTO "webharvest_copies" VALUES('shop','7148616767f578e5f8f7be007d0e058f',NULL,NULL,X'28B52FFD600900ED0500624B2627A027E9FE47B7BA8EEAC75AFD90C4EDB62F652FF992369FEB5822A58FB7FFBF1192B6C69E2A3601676D1522A2FFD04121A26101E23CD19BB09623A6CC491F354B2EBA205104200A8105B2B8B6B53E9ADC6AFCF90F8D0C001810303C1C695ACC438CA64996CEF31375B4A58327CA5796D632E9BB95CD7F280E04345A59A6C695ED5A5F49553E728A188B4B76585BE5B3B6EAE87B6C722809070C003F1B22B37145A6E89D43C9793EE6E680091C3540695E5855D9F91C78609850');
INSERT INTO "webharvest_copies" VALUES('shop','8edb365340ea046d0afa92579dea2256',NULL,NULL,X'28B52FFD600D00F50500828B2627A027E9FE47B7BA8EEAC75AF10F49DC6EE452F6922F69F359D7AE93523E467E2324B9F89E2A36016F6E1722A2FFD04121A26101023DD18BC098A7A60E4A3F3D4C2E5A498E00E4501488E2EAD81AA96A98C19FFFD08800C080C2F0F0A48A392F2D9E279B42CF4F1652A7089E2C5F9B62EBA4DFB0747E63611CA0D18E26A4B6826B5BB6FE92BAFCD4685A304D36D4DC2EBFB95D485F63156349380C00411B42B37149A6E89D43C9793EE6E680091C3540695ED855C5013570C930A1');
INSERT INTO "webharvest_copies" VALUES('shop','9fc87966a4a252f434682914fc5f3e5b',NULL,NULL,X'28B52FFD20F7BD0500620B26269029E9EF6E9D3FAF98FA9D8B6713B8DBCE84BD19B95B8BE0428CE40E7BA0DF082560EFED6E995FF614A2DF563244F34443304C3C3448FCAC2A26FDB334F2A10F128500A21858208B2B5BCF46515B0A77BE4323040105060E113F8A96E20E63597291717EA28C3284F044F9BA683D25FDB692F98FE45840A375535A4AC275DF7A7E4A55FE697A188D966B963DE52F7BCAA87B3CE448000E0A002B1BEC30C53E753FA6E5801F1C85406936D855DA013570C930A1');
INSERT INTO "webharvest_copies" VALUES('shop','b7a915b942237a8c8bc156b5b5da2012',NULL,NULL,X'28B52FFD20EFA50500224B2526A027E9FE47B7BA8EEAC75AFD90C46DB22F656F45D2E673695C27A57F7DFB0921696BECA96213676D15A2EF5636C4F3443B2844342C401C31654EFAA861E4A29144117028049223B9B6B53E9ADC42F8F31FFA18002028607838D2B49887164D932C9DE723EA684B064794AF2CAD65D2772B9BDF509604347A97832BDBB5BE92AA7CE4142D182ED9616D95CFDAAAA3AFB16951120E0A00271BAC30C53E753FA6E5801F1C85406936D854C2F11C383C1428');
INSERT INTO "webharvest_copies" VALUES('shop','ba1f20e34647919119be853b28fcd444',NULL,NULL,X'28B52FFD20F7AD0500628B2525A027E9FE47B7BA8EEAC75AFD90C4EDB6D7077B2B92B6EDEB5822C5CAB64608492EDEA37A4CD7B60BD1772C35C4F38456306848386038D2644EF251B3488B5692E3801C0805519E8DAD4F2AC7147FFE432302018803C2C2512AC63C94689AA4EA3C3F59279B1A78B2FC54C59649BE63A9F98D854180466FAAB202C55397ADBFA45C3E7289120B97F468DBE56BDB75F23556311600070A002B1BEC30C53E753FA6E5801F1C85406936D855DA013570C930A1');
INSERT INTO "webharvest_copies" VALUES('shop','c809870830067277c49678126cdd674b',NULL,NULL,X'28B52FFD600D00F50500828B26279027CD01EF6EFD99E8ABA26C477FB27C6D3723D490F43EB6B71035F9F888B091967A98D07F89016F6E5766A60FD34121A26101C23CA53781293F4DA349FE5994B4698414018742003990AB636BA3EAB183431FA68F01000284E1E147158BF02C96253565A08F9651A70A8E96AF4DB18DC97F2C39BF913010D2E9A8C963D1E0DA96AD9F245DFE797A16CA4BCD34B7CB6F6E9751D858C548120E0C00411B42B37149A6E89D43C9793EE6E680091C3540695ED855C5013570C930A1');
INSERT INTO "webharvest_copies" VALUES('shop','dd1371916adb1fc8a841271c534e0acb',NULL,NULL,X'28B52FFD601C0015060092CB2627A027E9FE47B7BA8EEAC75AFD90C4EDB62B602FF992B65D0FE13929E93B6B5B23246D8D3D556C02D7B60B11D17FE8A010D1B000B1096C394F68CDDCE6489339C947CD92164D902818882260812C9E8DAD4F2AC70CFEFC8746040018030C0F47A918F350A36992AAF3FC649D6CAAE0C9F253155B26F98EA5E63F1407021AEDD8C15397ADAFA45C3E72891A8B4B7AB4EDF2B5ED3AF91EAB1C4AC2010D00541B72B4716FA6E89D43C9E9119D97626E0E98C0510394E6C1A66A8E27C6E1A14001');
INSERT INTO "webharvest_copies" VALUES('shop','e7e6b98d21ba36cbf3263bfee3b054d0',NULL,NULL,X'28B52FFD6020001D0600B20B2727A027E9FE47B7BA8EEAC75AA71892B8DD4805EC255FD2B67D6C5C2715B8CD7E424872F13D556C0257B70C11D17FE8A010D1B000B1088D415768CDDCE749D341CA4F0FA316AD488E00E4105010E5E9DA1AE56A9AC19FFFD0C80080A2607878CAD59C9716CFA374A1E7270CA55B044F989FBADA3ACA6F9A727E63611CA0D14E26B482A76E5B7F51C9FCD4645A308D52A46E99AF6E19CAD7D8C558120E0D00561B92B47173A6E89D43C9E9119D97626E0E98C0510394E68555959DCF8107860905');
INSERT INTO "webharvest_copies" VALUES('shop','fd95fabf4fb9eefaa31ab9f2e4d0cad6',NULL,NULL,X'28B52FFD600700DD050052CB25269029E9EF6E9D3FAF98FA9D8B4712B81BD9C8EC254872830925F491781DFF93B6B24FB771574C6F6E1722A2FF108261E2A141E23CD1ABC094A3A6CC491F354A2E3A2187403A0690845C1D5B1F550B43F8F31F3A1104A402878823558C7968D134D9D479BE621D75CAE08AE56B536C99F41796CE6F248C04347A41E5C1B52D5B3F495D3E5A142D9425DB696E97DFDCAEA3AFB18A9100380C003E1B12B37143A6E89D43C9793EE6E680091C3540695E1855C3F51C583E1428');
CREATE TABLE webharvest_history (
	_site VARCHAR(191) NOT NULL, 
	_table VARCHAR(191) NOT NULL, 
	_id BIGINT NOT NULL, 
	field TEXT NOT NULL, 
	run BIGINT NOT NULL, 
	seen DATETIME NOT NULL, 
	old_value TEXT, 
	new_value TEXT, 
	is_first BOOLEAN NOT NULL
);
INSERT INTO "webharvest_history" VALUES('shop','goods',1,'name',1,'2026-12-31 22:01:44.508092',NULL,'Acme Apron',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',1,'price',1,'2026-12-31 22:01:44.508092',NULL,'55.5',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',1,'price_currency',1,'2026-12-31 22:01:44.508092',NULL,'GBP',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',1,'since',1,'2026-12-31 22:01:44.508092',NULL,'2024-03-15',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',1,'tags',1,'2026-12-31 22:01:44.508092',NULL,'["厨房"]',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',2,'name',1,'2026-12-31 22:01:44.508092',NULL,'Acme Cleaver',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',2,'price',1,'2026-12-31 22:01:44.508092',NULL,'48.5',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',2,'price_currency',1,'2026-12-31 22:01:44.508092',NULL,'GBP',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',2,'since',1,'2026-12-31 22:01:44.508092',NULL,'2024-03-14',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',2,'tags',1,'2026-12-31 22:01:44.508092',NULL,'["gift", "厨房"]',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',3,'name',1,'2026-12-31 22:01:44.508092',NULL,'Acme Griddle',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',3,'price',1,'2026-12-31 22:01:44.508092',NULL,'76.5',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',3,'price_currency',1,'2026-12-31 22:01:44.508092',NULL,'GBP',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',3,'since',1,'2026-12-31 22:01:44.508092',NULL,'2024-03-18',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',3,'tags',1,'2026-12-31 22:01:44.508092',NULL,'["厨房"]',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',4,'name',1,'2026-12-31 22:01:44.508092',NULL,'Acme Grinder',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',4,'price',1,'2026-12-31 22:01:44.508092',NULL,'27.5',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',4,'price_currency',1,'2026-12-31 22:01:44.508092',NULL,'GBP',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',4,'since',1,'2026-12-31 22:01:44.508092',NULL,'2024-03-11',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',4,'tags',1,'2026-12-31 22:01:44.508092',NULL,'["gift", "厨房"]',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',5,'name',1,'2026-12-31 22:01:44.508092',NULL,'Acme Kettle',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',5,'price',1,'2026-12-31 22:01:44.508092',NULL,'20.5',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',5,'price_currency',1,'2026-12-31 22:01:44.508092',NULL,'GBP',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',5,'since',1,'2026-12-31 22:01:44.508092',NULL,'2024-03-10',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',5,'tags',1,'2026-12-31 22:01:44.508092',NULL,'["steel", "gift", "厨房"]',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',6,'name',1,'2026-12-31 22:01:44.508092',NULL,'Acme Mixer',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',6,'price',1,'2026-12-31 22:01:44.508092',NULL,'62.5',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',6,'price_currency',1,'2026-12-31 22:01:44.508092',NULL,'GBP',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',6,'since',1,'2026-12-31 22:01:44.508092',NULL,'2024-03-16',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',6,'tags',1,'2026-12-31 22:01:44.508092',NULL,'["steel", "gift", "厨房"]',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',7,'name',1,'2026-12-31 22:01:44.508092',NULL,'Acme Pot',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',7,'price',1,'2026-12-31 22:01:44.508092',NULL,'97.5',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',7,'price_currency',1,'2026-12-31 22:01:44.508092',NULL,'GBP',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',7,'since',1,'2026-12-31 22:01:44.508092',NULL,'2024-03-21',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',7,'tags',1,'2026-12-31 22:01:44.508092',NULL,'["厨房"]',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',8,'name',1,'2026-12-31 22:01:44.508092',NULL,'Acme Rack',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',8,'price',1,'2026-12-31 22:01:44.508092',NULL,'90.5',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',8,'price_currency',1,'2026-12-31 22:01:44.508092',NULL,'GBP',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',8,'since',1,'2026-12-31 22:01:44.508092',NULL,'2024-03-20',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',8,'tags',1,'2026-12-31 22:01:44.508092',NULL,'["gift", "厨房"]',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',9,'name',1,'2026-12-31 22:01:44.508092',NULL,'Acme Scale',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',9,'price',1,'2026-12-31 22:01:44.508092',NULL,'69.5',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',9,'price_currency',1,'2026-12-31 22:01:44.508092',NULL,'GBP',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',9,'since',1,'2026-12-31 22:01:44.508092',NULL,'2024-03-17',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',9,'tags',1,'2026-12-31 22:01:44.508092',NULL,'["gift", "厨房"]',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',10,'name',1,'2026-12-31 22:01:44.508092',NULL,'Acme Skillet',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',10,'price',1,'2026-12-31 22:01:44.508092',NULL,'34.5',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',10,'price_currency',1,'2026-12-31 22:01:44.508092',NULL,'GBP',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',10,'since',1,'2026-12-31 22:01:44.508092',NULL,'2024-03-12',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',10,'tags',1,'2026-12-31 22:01:44.508092',NULL,'["厨房"]',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',11,'name',1,'2026-12-31 22:01:44.508092',NULL,'Acme Tin',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',11,'price',1,'2026-12-31 22:01:44.508092',NULL,'83.5',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',11,'price_currency',1,'2026-12-31 22:01:44.508092',NULL,'GBP',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',11,'since',1,'2026-12-31 22:01:44.508092',NULL,'2024-03-19',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',11,'tags',1,'2026-12-31 22:01:44.508092',NULL,'["steel", "gift", "厨房"]',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',12,'name',1,'2026-12-31 22:01:44.508092',NULL,'Acme Wok',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',12,'price',1,'2026-12-31 22:01:44.508092',NULL,'41.5',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',12,'price_currency',1,'2026-12-31 22:01:44.508092',NULL,'GBP',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',12,'since',1,'2026-12-31 22:01:44.508092',NULL,'2024-03-13',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',12,'tags',1,'2026-12-31 22:01:44.508092',NULL,'["steel", "gift", "厨房"]',1);
INSERT INTO "webharvest_history" VALUES('shop','stockists',1,'shop',1,'2026-12-31 22:01:44.508092',NULL,'Hob & Hearth',1);
INSERT INTO "webharvest_history" VALUES('shop','stockists',1,'town',1,'2026-12-31 22:01:44.508092',NULL,'Leeds',1);
INSERT INTO "webharvest_history" VALUES('shop','stockists',2,'shop',1,'2026-12-31 22:01:44.508092',NULL,'The Pantry',1);
INSERT INTO "webharvest_history" VALUES('shop','stockists',2,'town',1,'2026-12-31 22:01:44.508092',NULL,'Bath',1);
INSERT INTO "webharvest_history" VALUES('shop','stockists',3,'shop',1,'2026-12-31 22:01:44.508092',NULL,'Café Kit',1);
INSERT INTO "webharvest_history" VALUES('shop','stockists',3,'town',1,'2026-12-31 22:01:44.508092',NULL,'York',1);
INSERT INTO "webharvest_history" VALUES('shop','stockists',4,'shop',1,'2026-12-31 22:01:44.508092',NULL,'Pans',1);
INSERT INTO "webharvest_history" VALUES('shop','stockists',4,'town',1,'2026-12-31 22:01:44.508092',NULL,'Hull',1);
INSERT INTO "webharvest_history" VALUES('shop','stockists',5,'shop',1,'2026-12-31 22:01:44.508092',NULL,'Cooks'' Corner',1);
INSERT INTO "webharvest_history" VALUES('shop','stockists',5,'town',1,'2026-12-31 22:01:44.508092',NULL,'Ely',1);
INSERT INTO "webharvest_history" VALUES('shop','goods',12,'price',2,'2026-12-31 22:01:45.891353','41.5','30',0);
INSERT INTO "webharvest_history" VALUES('shop','goods',7,'_gone',2,'2026-12-31 22:01:45.897482',NULL,'2026-12-31T22:01:45.897482+00:00',0);
CREATE TABLE webharvest_pages (
	_site VARCHAR(191) NOT NULL, 
	id VARCHAR(32) NOT NULL, 
	url TEXT NOT NULL, 
	run BIGINT NOT NULL, 
	state VARCHAR(191) NOT NULL, 
	depth INTEGER DEFAULT '0' NOT NULL, 
	status INTEGER, 
	cause VARCHAR(191), 
	leads_to TEXT, 
	done_in BIGINT, 
	template VARCHAR(191), 
	size INTEGER, 
	row_count INTEGER, 
	PRIMARY KEY (_site, id)
);
INSERT INTO "webharvest_pages" VALUES('shop','1887c4a4ba6c0515ecd168bc0032c208','http://shop.example/goods/kettle',2,'done',1,NULL,NULL,NULL,2,'t1',285,1);
INSERT INTO "webharvest_pages" VALUES('shop','295c1b451f2d8d5ca2a41354e38aa400','http://shop.example/goods/apron',2,'done',1,NULL,NULL,NULL,2,'t1',238,1);
INSERT INTO "webharvest_pages" VALUES('shop','4c618680f26ff6cf9a10f28d9d8cfaef','http://shop.example/stockists',2,'done',1,NULL,NULL,NULL,2,'t3',448,5);
INSERT INTO "webharvest_pages" VALUES('shop','5f52db9f7f7c34a692d4a911442978bd','http://shop.example/',2,'done',0,NULL,NULL,NULL,2,'t2',653,0);
INSERT INTO "webharvest_pages" VALUES('shop','60f97645faea6a430be3fa316757a374','http://shop.example/goods/wok',2,'done',1,NULL,NULL,NULL,2,'t1',279,1);
INSERT INTO "webharvest_pages" VALUES('shop','7148616767f578e5f8f7be007d0e058f','http://shop.example/goods/scale',2,'done',1,NULL,NULL,NULL,2,'t1',260,1);
INSERT INTO "webharvest_pages" VALUES('shop','8edb365340ea046d0afa92579dea2256','http://shop.example/goods/cleaver',2,'done',1,NULL,NULL,NULL,2,'t1',264,1);
INSERT INTO "webharvest_pages" VALUES('shop','9fc87966a4a252f434682914fc5f3e5b','http://shop.example/goods/griddle',2,'done',1,NULL,NULL,NULL,2,'t1',242,1);
INSERT INTO "webharvest_pages" VALUES('shop','b7a915b942237a8c8bc156b5b5da2012','http://shop.example/goods/pot',1,'done',1,NULL,NULL,NULL,1,'t1',234,1);
INSERT INTO "webharvest_pages" VALUES('shop','ba1f20e34647919119be853b28fcd444','http://shop.example/goods/skillet',2,'done',1,NULL,NULL,NULL,2,'t1',242,1);
INSERT INTO "webharvest_pages" VALUES('shop','c809870830067277c49678126cdd674b','http://shop.example/goods/grinder',2,'done',0,NULL,NULL,NULL,2,'t1',264,1);
INSERT INTO "webharvest_pages" VALUES('shop','dd1371916adb1fc8a841271c534e0acb','http://shop.example/goods/tin',2,'done',1,NULL,NULL,NULL,2,'t1',279,1);
INSERT INTO "webharvest_pages" VALUES('shop','e7e6b98d21ba36cbf3263bfee3b054d0','http://shop.example/goods/mixer',2,'done',1,NULL,NULL,NULL,2,'t1',283,1);
INSERT INTO "webharvest_pages" VALUES('shop','fd95fabf4fb9eefaa31ab9f2e4d0cad6','http://shop.example/goods/rack',2,'done',1,NULL,NULL,NULL,2,'t1',258,1);
CREATE TABLE webharvest_rules (
	_site VARCHAR(191) NOT NULL, 
	version INTEGER NOT NULL, 
	origin VARCHAR(191) NOT NULL, 
	note TEXT NOT NULL, 
	run BIGINT, 
	created DATETIME NOT NULL, 
	teaching TEXT NOT NULL, 
	rules TEXT NOT NULL, 
	PRIMARY KEY (_site, version)
);
INSERT INTO "webharvest_rules" VALUES('shop',1,'learned','from the site file''s teaching',1,'2026-12-31 22:01:44.472432','{"examples": [["http://shop.example/goods/grinder", "goods", "name", "''Acme Grinder''"], ["http://shop.example/goods/grinder", "goods", "price", "''£27.50''"], ["http://shop.example/goods/grinder", "goods", "since", "datetime.date(2024, 3, 11)"], ["http://shop.example/goods/grinder", "goods", "tags", "(''gift'', ''厨房'')"]], "features": [{"table": "stockists", "record": "tr", "fields": {"shop": "td.shop", "town": "td.town"}}], "types": {"goods": {"name": "text"}}}','# webharvest rules. To use them as they are, put rules = "THIS FILE" in the site file.
# On a page where `gate` is true, each `region` is a record. A field''s `path` leads from there to its nodes,
# and `expression`, which is lead(value)follow, cuts the value out of their `source`.
# After changing `lead`, `value` or `follow`, change `expression` to match, or delete it.
format = 1

[[rules]]
table = "goods"
gate = "true()"
region = "/*"
templates = ["t1"]

[[rules.fields]]
name = "name"
type = "text"
path = ".//h1"
source = "text"
lead = ""
follow = ""
expression = "^(.*?)$"
sample = "Acme Grinder"

[[rules.fields]]
name = "price"
type = "money"
path = ".//article/p[has-class(''price'')][not(is-struck())]"
exclude = [".//*[is-struck()]"]
source = "text"
lead = ""
follow = ""
expression = "^(.*?)$"
decimal = "."
sample = "£27.50"

[[rules.fields]]
name = "since"
type = "date"
path = ".//text()[normalize-space()=''Since'']/following-sibling::time[1]"
source = "text"
lead = ""
follow = ""
expression = "^(.*?)$"
sample = "2024-03-11"

[[rules.fields]]
name = "tags"
type = "text"
path = ".//p[has-class(''tags'')]/a"
source = "text"
lead = ""
follow = ""
expression = "^(.*?)$"
many = true
sample = "gift"

[[rules]]
table = "stockists"
gate = "true()"
region = "//tr"
templates = ["t3"]

[[rules.fields]]
name = "shop"
type = "text"
path = "."
source = "markup"
lead = ''<td\b[^>]* class="(?:[^"]* )?shop[ "][^>]*>''
follow = "</td>"
expression = ''<td\b[^>]* class="(?:[^"]* )?shop[ "][^>]*>(.*?)</td>''
sample = "Hob & Hearth"

[[rules.fields]]
name = "town"
type = "text"
path = "."
source = "markup"
lead = ''<td\b[^>]* class="(?:[^"]* )?town[ "][^>]*>''
follow = "</td>"
expression = ''<td\b[^>]* class="(?:[^"]* )?town[ "][^>]*>(.*?)</td>''
sample = "Leeds"
');
CREATE TABLE webharvest_runs (
	id INTEGER NOT NULL, 
	_site VARCHAR(191) NOT NULL, 
	scope VARCHAR(32) NOT NULL, 
	teaching VARCHAR(32) NOT NULL, 
	started DATETIME NOT NULL, 
	finished DATETIME, 
	outcome VARCHAR(191) NOT NULL, 
	summary TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "webharvest_runs" VALUES(1,'shop','dc330db26b277e1fac6670469c2175b0','cc505bc9f529c7f4e91d7f4d37300ce4','2026-12-31 22:01:44.269139','2026-12-31 22:01:44.522340','complete','{"pages": 14, "rows": 17, "templates": {"t1": 12, "t2": 1, "t3": 1}, "tables": {"goods": {"rows": 12, "new": 12, "changed": 0, "gone": 0, "filled": {"name": 12, "price": 12, "price_currency": 12, "since": 12, "tags": 12}}, "stockists": {"rows": 5, "new": 5, "changed": 0, "gone": 0, "filled": {"shop": 5, "town": 5}}}, "unparsed": {}, "failed": {}, "left_out": {}, "gaps": [], "rules_version": 1, "repairs": [], "warnings": [], "errors": []}');
INSERT INTO "webharvest_runs" VALUES(2,'shop','dc330db26b277e1fac6670469c2175b0','cc505bc9f529c7f4e91d7f4d37300ce4','2026-12-31 22:01:45.602689','2026-12-31 22:01:45.897482','complete','{"pages": 13, "rows": 16, "templates": {"t1": 11, "t2": 1, "t3": 1}, "tables": {"goods": {"rows": 11, "new": 0, "changed": 1, "gone": 1, "filled": {"name": 11, "price": 11, "price_currency": 11, "since": 11, "tags": 11}}, "stockists": {"rows": 5, "new": 0, "changed": 0, "gone": 0, "filled": {"shop": 5, "town": 5}}}, "unparsed": {}, "failed": {}, "left_out": {}, "gaps": [], "rules_version": 1, "repairs": [], "warnings": [], "errors": []}');
CREATE TABLE webharvest_sightings (
	place VARCHAR(32) NOT NULL, 
	_site VARCHAR(191) NOT NULL, 
	_table VARCHAR(191) NOT NULL, 
	_id BIGINT NOT NULL, 
	PRIMARY KEY (place, _site, _table, _id)
)
 WITHOUT ROWID

;
INSERT INTO "webharvest_sightings" VALUES('0687413c6d5a0118980f8cfe7e11e817','shop','goods',3);
INSERT INTO "webharvest_sightings" VALUES('11cb82d14ae1ef0a902da73a771b4a7e','shop','goods',1);
INSERT INTO "webharvest_sightings" VALUES('192823f569b481baa775fc08614aa8b3','shop','goods',12);
INSERT INTO "webharvest_sightings" VALUES('231e02b93e61895dfb0f7ef5bc5c8120','shop','goods',5);
INSERT INTO "webharvest_sightings" VALUES('58cbec842d4e11da6e805d4f2a90a772','shop','goods',7);
INSERT INTO "webharvest_sightings" VALUES('71800f2257468b233f594471920a616c','shop','goods',8);
INSERT INTO "webharvest_sightings" VALUES('8c86e16eac4aa4f45d36b71fbf536ed3','shop','stockists',1);
INSERT INTO "webharvest_sightings" VALUES('8c86e16eac4aa4f45d36b71fbf536ed3','shop','stockists',2);
INSERT INTO "webharvest_sightings" VALUES('8c86e16eac4aa4f45d36b71fbf536ed3','shop','stockists',3);
INSERT INTO "webharvest_sightings" VALUES('8c86e16eac4aa4f45d36b71fbf536ed3','shop','stockists',4);
INSERT INTO "webharvest_sightings" VALUES('8c86e16eac4aa4f45d36b71fbf536ed3','shop','stockists',5);
INSERT INTO "webharvest_sightings" VALUES('b78201e3824d8bf275a921c2702d5786','shop','goods',4);
INSERT INTO "webharvest_sightings" VALUES('bceec78ba7dd00532dbd76e03ab9e231','shop','goods',10);
INSERT INTO "webharvest_sightings" VALUES('cc9470bd9a7d2d016c355f730e7ba2d8','shop','goods',2);
INSERT INTO "webharvest_sightings" VALUES('d39bd7d7b55090926bf738acb4b04dca','shop','goods',11);
INSERT INTO "webharvest_sightings" VALUES('ee606d62f02fb0b8d424415e006a49d1','shop','goods',9);
INSERT INTO "webharvest_sightings" VALUES('f72ef221254ad41d287ddbc9183673d1','shop','goods',6);
CREATE TABLE webharvest_tables (
	_site VARCHAR(191) NOT NULL, 
	_table VARCHAR(191) NOT NULL, 
	layout TEXT NOT NULL, 
	last_id BIGINT NOT NULL, 
	PRIMARY KEY (_site, _table)
);
INSERT INTO "webharvest_tables" VALUES('shop','goods','{"site": "shop", "name": "goods", "sql_name": "goods", "slots": [{"column": {"name": "name", "type": "text", "many": false, "accumulates": false}, "sql_name": "name"}, {"column": {"name": "price", "type": "money", "many": false, "accumulates": false}, "sql_name": "price"}, {"column": {"name": "price_currency", "type": "text", "many": false, "accumulates": false}, "sql_name": "price_currency"}, {"column": {"name": "since", "type": "date", "many": false, "accumulates": false}, "sql_name": "since"}, {"column": {"name": "tags", "type": "text", "many": true, "accumulates": false}, "sql_name": "tags"}], "declared_key": [], "stable_key": ["name", "since"], "detailed": ["name", "price", "price_currency", "since", "tags"], "renames": []}',12);
INSERT INTO "webharvest_tables" VALUES('shop','stockists','{"site": "shop", "name": "stockists", "sql_name": "stockists", "slots": [{"column": {"name": "shop", "type": "text", "many": false, "accumulates": false}, "sql_name": "shop"}, {"column": {"name": "town", "type": "text", "many": false, "accumulates": false}, "sql_name": "town"}], "declared_key": [], "stable_key": ["shop", "town"], "detailed": [], "renames": []}',5);
CREATE TABLE webharvest_templates (
	_site VARCHAR(191) NOT NULL, 
	revision BIGINT NOT NULL, 
	templates TEXT NOT NULL, 
	studied TEXT NOT NULL, 
	PRIMARY KEY (_site)
);
INSERT INTO "webharvest_templates" VALUES('shop',1,'{"format":1,"measure":{"layers":12,"x":1.0,"threshold":0.37,"plain":false},"frame":"񑘙򓓠񥾹","issued":3,"layouts":[[["񑘙򓓠","񚊻񥾹","𿉛","򸡠񒛍","","","","","","","",""],12,[[["񚊻",12005023,1],["򸡠",3667816,2],["񒛍",11228643,6]],[["񚊻",8850048,2],["򸡠",7706378,3],["񒛍",8533937,6]],[["񚊻",822512,2],["򸡠",14595898,3],["񒛍",12478944,6]],[["񚊻",812406,2],["򸡠",16709884,3],["񒛍",4384365,6]]],"t1"],[["񑘙򓓠","񚊻񥾹","񥕍𯊳","󲶶","񘰬","","","","","","",""],1,[[["񚊻",5825436,2],["𯊳",7734055,3],["񘰬",9983353,6]]],"t2"],[["񑘙򓓠","񚊻񥾹","󥌢","򟨃","󴰚","","","","","","",""],1,[[["񚊻",7734055,3],["󴰚",4291712,7]]],"t3"]]}','["t1", "t2", "t3"]');
CREATE TABLE webharvest_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "webharvest_version" VALUES('0002');
CREATE TABLE webharvest_workers (
	id INTEGER NOT NULL, 
	_site VARCHAR(191) NOT NULL, 
	activity VARCHAR(191) NOT NULL, 
	has_seeded BOOLEAN NOT NULL, 
	account TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE INDEX webharvest_pages_state ON webharvest_pages (_site, run, state);
CREATE INDEX webharvest_pages_template ON webharvest_pages (_site, template, id);
CREATE INDEX webharvest_runs_site ON webharvest_runs (_site, id);
CREATE INDEX webharvest_history_row ON webharvest_history (_id, _site, _table, run);
CREATE INDEX webharvest_history_run ON webharvest_history (run);
CREATE INDEX webharvest_95eaf625f256_key ON "goods" (_key, _mark);
CREATE INDEX webharvest_4a89d0af6fab_key ON "stockists" (_key, _mark);
COMMIT;
