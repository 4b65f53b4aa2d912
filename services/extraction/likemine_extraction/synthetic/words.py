"""The words that synthetic concept names are put together from. No licensed vocabulary is used."""

# System -> (organ, kind of tissue) -> parts. The tissue decides which diseases and procedures can go with a site.
SITES = {
    "digestive system": {
        ("oesophagus", "hollow"): "upper oesophagus, middle oesophagus, lower oesophagus",
        ("stomach", "hollow"): "gastric cardia, gastric fundus, gastric body, gastric antrum, pylorus",
        ("small intestine", "hollow"): "duodenum, jejunum, proximal ileum, terminal ileum",
        ("colon", "hollow"): "caecum, ascending colon, transverse colon, descending colon, sigmoid colon",
        ("biliary tract", "hollow"): "gallbladder, common bile duct, cystic duct, hepatic duct",
        ("liver", "solid"): "left lobe of liver, right lobe of liver, caudate lobe of liver",
        ("pancreas", "solid"): "head of pancreas, body of pancreas, tail of pancreas",
    },
    "respiratory system": {
        ("lung", "solid"): "left upper lung, left lower lung, right upper lung, right middle lung, right lower lung",
        ("airway", "hollow"): "larynx, trachea, left main bronchus, right main bronchus",
        ("pharynx", "hollow"): "nasopharynx, oropharynx, hypopharynx",
        ("paranasal sinus", "hollow"): "maxillary sinus, frontal sinus, ethmoid sinus, sphenoid sinus",
    },
    "urinary system": {
        ("kidney", "solid"): "left kidney, right kidney, renal cortex, renal medulla",
        ("bladder", "hollow"): "bladder neck, bladder dome, bladder trigone",
        ("ureter", "hollow"): "left ureter, right ureter",
    },
    "endocrine system": {
        ("thyroid", "solid"): "left lobe of thyroid, right lobe of thyroid, thyroid isthmus",
        ("adrenal gland", "solid"): "left adrenal gland, right adrenal gland, adrenal cortex, adrenal medulla",
        ("pituitary gland", "solid"): "anterior pituitary, posterior pituitary",
    },
    "nervous system": {
        ("brain", "solid"): "frontal lobe, parietal lobe, temporal lobe, occipital lobe, cerebellum, brain stem",
        ("spinal cord", "solid"): "cervical spinal cord, thoracic spinal cord, lumbar spinal cord",
        ("peripheral nerve", "nerve"): "median nerve, ulnar nerve, radial nerve, sciatic nerve, tibial nerve",
        ("cranial nerve", "nerve"): "optic nerve, facial nerve, trigeminal nerve, vagus nerve",
    },
    "circulatory system": {
        ("aorta", "vessel"): "ascending aorta, aortic arch, thoracic aorta, abdominal aorta",
        ("coronary artery", "vessel"): "left coronary artery, right coronary artery, circumflex artery",
        ("peripheral artery", "vessel"): "carotid artery, renal artery, iliac artery, femoral artery, tibial artery",
        ("vein", "vessel"): "portal vein, jugular vein, iliac vein, femoral vein, saphenous vein",
    },
    "musculoskeletal system": {
        ("spine", "bone"): "cervical spine, thoracic spine, lumbar spine, sacrum",
        ("arm bone", "bone"): "clavicle, humerus, radius, ulna",
        ("leg bone", "bone"): "femur, patella, tibia, fibula, calcaneus",
        ("joint", "joint"): "shoulder joint, elbow joint, wrist joint, hip joint, knee joint, ankle joint",
    },
    "skin and soft tissue": {
        ("skin", "skin"): "skin of face, skin of scalp, skin of trunk, skin of arm, skin of leg, skin of foot",
        ("breast", "solid"): "left breast, right breast",
        ("salivary gland", "solid"): "parotid gland, submandibular gland, sublingual gland",
    },
}

# (Group, its qualifiers) -> member -> the tissues that it goes with. `{}` in a qualifier stands for the plain name.
_ANY = "hollow solid nerve vessel bone joint skin"
DISEASES = {
    ("inflammatory disease", "acute {}, chronic {}, recurrent {}, mild {}, severe {}"): {
        "inflammation": _ANY,
        "autoimmune inflammation": _ANY,
        "granulomatous inflammation": _ANY,
        "ulceration": "hollow skin",
        "oedema": "hollow solid nerve skin",
        "effusion": "joint",
    },
    ("infection", "acute {}, chronic {}, recurrent {}, hospital-acquired {}, {} with sepsis"): {
        "bacterial infection": _ANY,
        "viral infection": "hollow solid nerve joint skin",
        "fungal infection": "hollow solid bone joint skin",
        "abscess": "hollow solid bone skin",
    },
    ("malignant tumour", "early-stage {}, locally advanced {}, metastatic {}, recurrent {}, {} in remission"): {
        "primary cancer": "hollow solid bone skin",
        "sarcoma": "hollow bone skin",
        "lymphoma": "hollow solid bone skin",
    },
    ("benign growth", "large {}, enlarging {}, recurrent {}, incidental {}"): {
        "benign tumour": "hollow solid nerve bone skin",
        "cyst": "solid bone joint skin",
        "polyp": "hollow",
        "nodule": "solid skin",
    },
    ("vascular disease", "acute {}, chronic {}, recurrent {}, postoperative {}, symptomatic {}"): {
        "haemorrhage": "hollow solid joint",
        "ischaemia": "hollow solid nerve skin",
        "infarction": "solid bone",
        "thrombosis": "vessel",
        "aneurysm": "vessel",
        "occlusion": "vessel",
    },
    ("degenerative disease", "mild {}, severe {}, progressive {}, focal {}, idiopathic {}"): {
        "fibrosis": "hollow solid joint skin",
        "atrophy": "hollow solid nerve skin",
        "calcification": "solid vessel joint",
        "sclerosis": "vessel bone skin",
        "osteoarthritis": "joint",
        "demyelination": "nerve",
    },
    ("structural disease", "acute {}, chronic {}, mild {}, severe {}, postoperative {}"): {
        "stenosis": "hollow vessel",
        "obstruction": "hollow",
        "dilatation": "hollow vessel",
        "compression": "nerve vessel",
        "deformity": "bone joint",
        "instability": "joint",
    },
    ("injury", "acute {}, old {}, minor {}, iatrogenic {}"): {
        "contusion": "solid nerve bone joint skin",
        "laceration": "hollow solid nerve vessel skin",
        "perforation": "hollow vessel",
        "fracture": "bone",
        "dislocation": "joint",
    },
}

METHODS = {
    ("imaging", "urgent {}, follow-up {}, {} with contrast"): {
        "computed tomography": _ANY,
        "magnetic resonance imaging": _ANY,
        "ultrasound": "solid nerve vessel joint skin",
        "radiography": "hollow bone joint",
        "angiography": "vessel",
    },
    ("diagnostic procedure", "urgent {}, repeat {}, {} under sedation"): {
        "biopsy": _ANY,
        "endoscopy": "hollow",
        "needle aspiration": "solid joint",
    },
    ("surgery", "emergency {}, elective {}, minimally invasive {}"): {
        "resection": "hollow solid bone skin",
        "repair": "hollow nerve vessel bone joint skin",
        "drainage": "hollow solid joint skin",
        "stenting": "hollow vessel",
    },
    ("radiotherapy", "palliative {}, adjuvant {}"): {"external irradiation": "hollow solid bone skin"},
}

# The head of the frequency curve holds a large share of all persons, so it is chosen, not drawn.
COMMONEST = """
Acute viral infection of pharynx; Chronic inflammation of lower oesophagus; Osteoarthritis of knee joint
Degenerative disease of lumbar spine; Acute bacterial infection of bladder; Sclerosis of coronary artery
Chronic inflammation of airway; Mild inflammation of skin; Polyp of colon; Acute inflammation of maxillary sinus
Bacterial infection of lung; Chronic inflammation of stomach; Nodule of thyroid; Cyst of kidney; Oedema of skin of leg
Osteoarthritis of hip joint; Nodule of lung; Compression of median nerve; Fungal infection of skin of foot
Dilatation of saphenous vein; Inflammation of shoulder joint; Cyst of liver; Compression of sciatic nerve
Stenosis of carotid artery; Acute inflammation of gallbladder; Fracture of radius; Thrombosis of femoral vein
Computed tomography of lung; Endoscopy of colon; Ultrasound of liver; Endoscopy of stomach; Radiography of knee joint
Magnetic resonance imaging of brain; Biopsy of skin; Ultrasound of kidney; Radiography of lumbar spine
Ultrasound of thyroid; Angiography of coronary artery; Ultrasound of carotid artery; Endoscopy of bladder
"""

# A made-up ingredient is a prefix and the stem of its class.
DRUG_PREFIXES = (
    "Belo Cavo Delu Ervo Falu Gavi Helo Ilvo Jora Kelu Lorve Mevi Nuvo Orle Pelu Quena Rovi Selvo Tavi Ulve Vore Zelu"
)
DRUG_CLASSES = {
    "statin": "Lipid-lowering agents",
    "pril": "ACE inhibitors",
    "sartan": "Angiotensin receptor blockers",
    "lol": "Beta blockers",
    "dipine": "Calcium channel blockers",
    "semide": "Loop diuretics",
    "xaban": "Anticoagulants",
    "grel": "Antiplatelet agents",
    "prazole": "Proton pump inhibitors",
    "setron": "Antiemetics",
    "gliptin": "DPP-4 inhibitors",
    "gliflozin": "SGLT2 inhibitors",
    "cillin": "Penicillins",
    "floxacin": "Quinolones",
    "mycin": "Macrolides",
    "conazole": "Antifungals",
    "vir": "Antivirals",
    "profen": "Anti-inflammatory agents",
    "codone": "Opioid analgesics",
    "solone": "Corticosteroids",
    "terol": "Bronchodilators",
    "tadine": "Antihistamines",
    "zepam": "Anxiolytics",
    "xetine": "Antidepressants",
    "racetam": "Anticonvulsants",
    "dronate": "Bisphosphonates",
    "tinib": "Kinase inhibitors",
    "platin": "Platinum compounds",
    "lizumab": "Checkpoint inhibitors",
}
TARGETED_STEM, CHEMOTHERAPY_STEM, SECOND_LINE_STEM = "tinib", "platin", "lizumab"
STRENGTHS = (5, 10, 20, 50)

# Name, unit, median and SD of the logarithm; the most often measured first. The tumour markers miss the top 50.
LABS = """
Haemoglobin|g/dL|13.2|.13; Creatinine|mg/dL|.95|.3; Platelet count|10^9/L|245|.3; Leukocyte count|10^9/L|7.1|.32
Sodium|mmol/L|139|.022; Potassium|mmol/L|4.2|.1; Glucose|mg/dL|102|.25; Urea nitrogen|mg/dL|16|.38
Systolic blood pressure|mmHg|128|.13; Diastolic blood pressure|mmHg|77|.13; Heart rate|/min|75|.16
Body mass index|kg/m2|27|.19; Calcium|mg/dL|9.3|.055; Albumin|g/dL|4|.12; Alanine aminotransferase|U/L|24|.5
Aspartate aminotransferase|U/L|24|.42; Alkaline phosphatase|U/L|80|.38; Total bilirubin|mg/dL|.6|.5
Chloride|mmol/L|103|.033; Bicarbonate|mmol/L|25|.11; Mean corpuscular volume|fL|90|.065
Neutrophil count|10^9/L|4.3|.42; Lymphocyte count|10^9/L|1.8|.4; Total protein|g/dL|7|.08
Total cholesterol|mg/dL|185|.22; LDL cholesterol|mg/dL|105|.32; HDL cholesterol|mg/dL|52|.28
Triglycerides|mg/dL|120|.5; Haemoglobin A1c|%|5.8|.15; Thyrotropin|mIU/L|1.8|.6; C-reactive protein|mg/L|4|.9
Magnesium|mg/dL|2|.11; Phosphate|mg/dL|3.5|.19; Prothrombin time|s|12.6|.13; Ferritin|ng/mL|110|.8
Lactate dehydrogenase|U/L|195|.3; Uric acid|mg/dL|5.3|.27; Vitamin D|ng/mL|30|.4; Vitamin B12|pg/mL|470|.45
Serum iron|ug/dL|80|.42; Free thyroxine|ng/dL|1.2|.18; Gamma-glutamyl transferase|U/L|30|.7; Lipase|U/L|34|.55
Creatine kinase|U/L|100|.6; Sedimentation rate|mm/h|14|.75; Folate|ng/mL|12|.45; Fibrinogen|mg/dL|340|.28
Lactate|mmol/L|1.4|.45; Natriuretic peptide B|pg/mL|60|.9; Troponin T|ng/L|9|.7; D-dimer|ng/mL|420|.7
Parathyroid hormone|pg/mL|45|.5; Cortisol|ug/dL|12|.45; Amylase|U/L|60|.45; Carcinoembryonic antigen|ng/mL|2.6|.8
Cancer antigen 19-9|U/mL|18|.9; Cancer antigen 15-3|U/mL|19|.6; Alpha-fetoprotein|ng/mL|3.8|.8
"""
TUMOUR_MARKERS = 4

# Gene symbols and their best-known protein changes are public nomenclature; who carries them is made up.
HOTSPOTS = {
    "KRAS": "p.G12C",
    "EGFR": "p.L858R",
    "BRAF": "p.V600E",
    "PIK3CA": "p.H1047R",
    "TP53": "p.R175H",
    "ERBB2": "p.S310F",
    "IDH1": "p.R132H",
    "NRAS": "p.Q61R",
    "FGFR3": "p.S249C",
    "RET": "p.M918T",
    "KIT": "p.D816V",
    "AKT1": "p.E17K",
    "ALK": "p.F1174L",
    "PTEN": "p.R130Q",
    "CTNNB1": "p.S45F",
    "GNAS": "p.R201H",
}
OTHER_GENES = (
    "APC ARID1A ATM BAP1 BRCA1 BRCA2 CDH1 CDKN2A CHEK2 FBXW7 KEAP1 KMT2D MET MLH1 MSH2 NF1 NOTCH1 PALB2 POLE RB1 "
    "SETD2 SMAD4 STK11 VHL"
)
