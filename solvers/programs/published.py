"""The worked examples of Logic-LM's published program prompts, as digests.

A reply may be scored without its prompt, and the prompts themselves are downloaded, not shipped.
Each example has the digest of its problem's opening, those of its statements, and those of its
glosses.
"""

EXAMPLES: dict[str, list[tuple[str, str, str]]] = {
    "fol": [
        (
            "49392874",
            "3cba947d 5d547e06 7150849d 7fd870a7 c344e3d3",
            "3992f11d 92b8eec3 9aa1ee3c c99da94f e4b95b2e",
        ),
        (
            "c2c9146a",
            "5834b046 6f54c9e6 77d83a66 e32da3bb",
            "2c2601c6 484cd978 651c2679 a3eacf53",
        ),
    ],
    "rules": [
        (
            "c7849287",
            "0079e9ae 03d0001f 04b048bd 1244f969 1b1f9f87 1d34c1fa 1f103974 26d8c732 2899f845 "
            "4004052a 5533b7ae 621ac304 6f4e0319 84b387be 89e747a3 b9266582 e90f3889 e9df048e "
            "f0f43882",
            "08393420 1af10ed2 285a4e34 36d1ee3d 37b7918d 3a760dde 3c003734 4c52edcc 580894cc "
            "5cf19ca9 61aa5262 770f9ec6 8581c81c ab16925e b0af616b c9425deb e1896be4 e30e3abd",
        ),
    ],
    "constraints": [
        (
            "8f80541b",
            "10bc0bad 14b6920a 4dd10a82 6a390578 6c852205 9e308ccd ba83a405 c4d5ea2d d1c35873 "
            "d6675415 d938d209",
            "23d7c115 6868747d b40251f5 cb1e5383 d18793ee d66aa390 dee7a439",
        ),
        (
            "49d41de5",
            "0e3ecf76 19aee9da 2b3456f8 77a6786a 8c70054d a19dd9d9 c5ec8757 e6468a44 e82f0bc8 "
            "eedd65c1",
            "0ba20c73 1d7f4648 89343fe5 b2be5c11 da66e37a e08e48a5 e3ade704",
        ),
        (
            "806a5f98",
            "3b02039c 4df16646 61396e15 66487225 69b7ab88 6aa86786 7941f7a5 7e9d2df1 c41e7a2a",
            "19ab3222 9ea1005f a490f2ff a5ac58ea aa3cec10 cbba72cc",
        ),
        (
            "f1f359be",
            "2868d664 613ac468 80465add a927f5e2 ab3fab3d ae11fcaf c3dde721 d9b9dbcf f52cfebe",
            "186db9de 27b8ec6d 6bdcff48 97e0cfa2 e6fdfbda",
        ),
        (
            "5e010348",
            "02fe6a46 062b90ac 24eebe65 570e6f2a 6d887860 96fe79a3 99b4b195 a6306ef5 adf62935 "
            "c65a15a0 c8a2fdd7",
            "31e4ce15 7d704e59 bf8df0ff c4043925 cdc6cde2 dee2e677",
        ),
    ],
}
