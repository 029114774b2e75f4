"""Small invented files in the ONS's layouts, and a register to place with them."""

from ftc_assets.fetching.sample import zipped
from ftc_assets_tests.support.files import saved

OLD_NSPL = "pcds,dointr,doterm,cty,laua,ward,ctry,rgn,lsoa21,lat,long"
OLD_ONSPD = "pcds,dointr,doterm,oscty,oslaua,osward,ctry,rgn,lsoa21,lat,long"
NEW = "pcds,dointr,doterm,cty26cd,lad26cd,wd26cd,ctry26cd,rgn26cd,lsoa21cd,lat,long"
ROWS = (
    "ZE1 9ZA,198001,,E99999999,E06000901,E05900001,E92000001,E12000001,E01900001,54.5,0.000000",
    "ZE2 9ZB,198001,201306,E10000901,E07000902,E05900002,E92000001,E12000009,E01900002,51.25,-2.5",
    "ZE3 9ZC,198001,199001,,,,,,,99.999999,0.000000",
    "ZE4 9ZD,198001,,S99999999,S12000903,S13900003,S92000003,S99999999,,60.15,-1.15",
    "BT1 9ZE,198001,,N99999999,N09000904,N08900004,N92000002,N99999999,,54.6,-5.9",
)
WARDS = "\ufeffWD26CD,WD26CDO,WD26NM,,\nE05900001,1,Castle,,\nE05900002,2,Castle,,\n"


def data(header=NEW, rows=ROWS):
    return "\n".join([header, *rows, ""]).encode()


def release(header=NEW, rows=ROWS, **documents):
    members = {
        "Data/NSPL_AUG_2026_UK.csv": data(header, rows),
        "Data/NSPL_AUG_2026_UK.txt": b"ZE1 9ZA198001      E99999999E06000901\n",
        "Data/multi_csv/NSPL_AUG_2026_UK_ZE.csv": data(header, rows),
        "Documents/WD Ward names and codes UK as at 05_26.csv": WARDS.encode(),
        "User Guide/NSPL User Guide.pdf": b"%PDF-1.7",
    }
    return zipped(members | {f"Documents/{name}.csv": text.encode() for name, text in documents.items()})


def add_companies(ftc, *postcodes, street=""):
    """Community interest companies GB-COH-00000001 and up, one at each postcode."""
    header = "CompanyName,CompanyNumber,CompanyCategory,CompanyStatus,RegAddress.PostCode,RegAddress.AddressLine1"
    rows = [f"BODY {n} CIC,{n:08},Community Interest Company,Active,{at},{street}" for n, at in enumerate(postcodes, 1)]
    ftc("add", "companies", saved("BasicCompanyData.csv", data(header, rows)))


def locations(ftc):
    """The ids in each organisation's `location`, in order of organisation."""
    return ftc.column("SELECT [area.id FOR area IN location] FROM organisation ORDER BY id")
